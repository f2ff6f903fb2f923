import { defineScenario, type Me } from "incarna";
import { Floor, Human, Steer, Wall } from "incarna/concepts";
import * as plan from "./plan.ts";

export default defineScenario({
  name: "rooms",
  params: { ...plan.THOUSAND, seconds: 20 },

  setup(stage, { columns, rows, seconds }) {
    stage.add(Floor, { from: [0, 0], to: [columns * plan.ROOM_SIDE, rows * plan.ROOM_SIDE] });
    for (const wall of plan.wallsOf({ columns, rows })) stage.add(Wall, { ...wall, thickness: plan.WALL_THICKNESS });
    stage.scatter(Human, columns * rows * plan.PEOPLE_PER_ROOM, () => {
      const heading = stage.random.uniform(0, 2 * Math.PI);
      return {
        facing: [Math.cos(heading), Math.sin(heading)],
        senses: ["sight"],
        sightRange: plan.SIGHT_RANGE,
        fieldOfView: plan.FIELD_OF_VIEW_DEGREES,
        mind: "wanderer",
        args: { seconds },
      };
    });
  },

  minds: {
    async wanderer(me: Me, { seconds }: { seconds: number }) {
      const people = me.attend(Human, { fields: ["at"], rate: plan.LOOKS_PER_SECOND });
      me.do(Steer, { wander: 1, separate: 1, spacing: plan.SPACING, seconds }).then(() => people.drop());
      let sightings = 0;
      for await (const { sense, values } of people) if (sense === "sight" && values.at) sightings++;
      me.report("sightings", sightings);
    },
  },
});
