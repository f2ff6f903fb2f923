// Two hundred observers face a hundred objects of five properties, and read every percept that they are sent.
import { defineEntity, defineScenario, field } from "incarna";
import { Floor, Human } from "incarna/concepts";
import { LOOKS_PER_SECOND, OBJECTS, OBSERVERS, ONE_IN, PROPERTIES } from "./plan.ts";

const Exhibit = defineEntity("Exhibit", {
  fields: {
    paint: field.symbol(["red", "green"], { default: "green" }),
    weight: field.number({ default: 1 }),
    lit: field.boolean({ default: true }),
  },
});
const Cylinder = defineEntity("Cylinder", { extends: Exhibit });

export default defineScenario({
  name: "attention",
  params: { filtered: false, seconds: 10 },

  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [30, 30] });
    for (let index = 0; index < OBJECTS; index++) {
      const at = [14 + 0.3 * Math.floor(index / 10), 13.6 + 0.3 * (index % 10)] as const;
      stage.add(index % ONE_IN === 0 ? Cylinder : Exhibit, { at, weight: index });
    }
    for (let index = 0; index < OBSERVERS; index++) {
      stage.add(Human, { at: [4 + 0.45 * Math.floor(index / 20), 10.7 + 0.45 * (index % 20)], mind: "observer" });
    }
  },

  minds: {
    async observer(me) {
      const { filtered, seconds } = me.params;
      const percepts = filtered
        ? me.attend(Cylinder, { fields: ["paint"], rate: LOOKS_PER_SECOND })
        : me.attend(Exhibit, { fields: PROPERTIES, rate: LOOKS_PER_SECOND });
      me.wait(seconds).then(() => percepts.drop());
      let [seen, properties] = [0, 0];
      for await (const { values } of percepts) {
        seen++;
        for (const name in values) if (values[name as keyof typeof values] !== undefined) properties++;
      }
      me.report("percepts", seen);
      me.report("properties", properties);
    },
  },
});
