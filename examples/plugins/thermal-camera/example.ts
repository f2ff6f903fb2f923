// Two people search a room full of smoke. Only the one with the camera finds the casualty.
import { defineScenario } from "incarna";
import { Floor, Human, Region, Smoke } from "incarna/concepts";
import { HeatSource } from "./incarna_plugins/thermal-camera.ts";

export default defineScenario({
  name: "thermal-camera",

  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [14, 8] });
    stage.add(Region, { id: "hall", from: [0, 0], to: [14, 8] });
    stage.add(Smoke, { at: [7, 4], fills: "hall", density: 0.9 });
    stage.add(HeatSource, { at: [10, 6] });
    stage.add(Human, { id: "casualty", at: [9, 4], posture: "lying" });
    stage.add(Human, { id: "equipped", at: [1, 3], senses: ["sight", "thermal"], mind: "searcher" });
    stage.add(Human, { id: "unaided", at: [1, 5], mind: "searcher" });
  },

  minds: {
    async searcher(me) {
      await me.wait(1);
      me.attend(Human, { fields: ["at", "posture"] });
      const found = await me.until(() => me.known(Human).some(({ posture }) => posture === "lying"), { timeout: 2 });
      me.report("found", found);
    },
  },
});
