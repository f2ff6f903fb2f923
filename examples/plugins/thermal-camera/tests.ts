import { Floor, Human, Wall } from "incarna/concepts";
import { assertEquals, defineTest } from "incarna/testing";
import { HeatSource } from "./incarna_plugins/thermal-camera.ts";

export default [
  defineTest("it shows what is warmer than the room, unless a wall is in the way", {
    setup(stage) {
      stage.add(Floor, { from: [0, 0], to: [14, 8] });
      stage.add(Wall, { from: [8, 0], to: [8, 8] });
      stage.add(HeatSource, { id: "warm", at: [6, 4], temperature: 45 });
      stage.add(HeatSource, { id: "cold", at: [6, 5], temperature: 20 });
      stage.add(HeatSource, { id: "hidden", at: [10, 3] });
      stage.add(Human, { at: [1, 4], senses: ["thermal"], mind: "searcher" });
    },
    minds: {
      async searcher(me) {
        me.attend(HeatSource);
        await me.wait(1);
      },
    },
    check(seen) {
      assertEquals(seen.percepts(HeatSource).map(({ id, values }) => [id, values.temperature]), [["warm", 45]]);
    },
  }),
];
