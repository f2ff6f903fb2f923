// Rules turn what is perceived into what is not: here, a door at which someone is seen to turn back is locked.
import { defineScenario, distance } from "incarna";
import { Door, Floor, Human, MoveTo, Wall } from "incarna/concepts";
import { bands, infer, watch } from "incarna/minds";

const heading = bands({ back: -0.3, nowhere: 0.3, onward: Infinity });

export default defineScenario({
  name: "inference",
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [12, 6] });
    stage.add(Wall, { from: [8, 0], to: [8, 6] });
    stage.add(Door, { id: "door", at: [8, 3], locked: true });
    stage.add(Human, { id: "ada", at: [1, 2], mind: "onlooker" });
    stage.add(Human, { id: "ben", at: [4, 3], mind: "trier" });
  },
  minds: {
    async onlooker(me) {
      await me.recallFloorPlan();
      me.attend(Human, { fields: ["at", "velocity"] });
      infer(me, "turning back", Human, ({ at, velocity }, conclude) => {
        const door = me.known(Door).find((door) => distance(door.at!, at!) < 1.5);
        if (door && heading(velocity![0]) === "back") conclude(Door, door, { locked: true });
      });
      watch(me, Door, { updated: ({ locked, sensed }) => locked && me.report("lockedBecauseOf", sensed.by) });
      await me.wait(10);
    },
    async trier(me) {
      await me.do(MoveTo, { target: [11, 3] });
      await me.do(MoveTo, { target: [3, 5] });
    },
  },
});
