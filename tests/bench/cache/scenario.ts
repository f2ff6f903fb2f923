// One observer reads computed properties of 150 boxes that never change.
import { compute, defineEntity, defineScenario, distance, type Entity, field, type World } from "incarna";
import { Floor, Human, Region } from "incarna/concepts";

const BOXES = 150;

const Box = defineEntity("Box", {
  fields: {
    sides: field.size({ default: [0.2, 0.3, 0.2], senses: [] }),
    rgb: field.number({ many: true, default: [0.9, 0.2, 0.1], senses: [] }),
    density: field.number({ default: 600, senses: [] }),
    hue: field.symbol(["red", "green", "blue"], { computed: true }),
    bulk: field.symbol(["small", "large"], { computed: true }),
    portable: field.boolean({ computed: true }),
    storedIn: field.text({ computed: true }),
    fromMiddle: field.number({ computed: true, unit: "m" }),
  },
});

type Rule = (box: Entity<typeof Box>, world: Pick<World, "get">) => string | number | boolean;

const volume = ({ sides: [x, y, z] }: Entity<typeof Box>): number => x * y * z;

/** Each translates what an engine stores into a term that a mind would use. */
const RULES = {
  hue: ({ rgb }) => ["red", "green", "blue"][rgb.indexOf(Math.max(...rgb))],
  bulk: (box) => volume(box) > 0.1 ? "large" : "small",
  portable: (box) => volume(box) * box.density < 25,
  storedIn: (box, world) => world.get(Region, box.region)!.label!,
  fromMiddle: (box, world) => distance(box.at, world.get(Region, box.region)!.at!),
} satisfies Record<string, Rule>;
const PROPERTIES = Object.keys(RULES) as (keyof typeof RULES)[];

let isCached = true;

export default defineScenario({
  name: "cache",
  params: { properties: 1, cached: true, seconds: 10 },

  // A value that was worked out from the time is never kept, so reading the time is what switches the cache off.
  computed: PROPERTIES.map((name) =>
    compute(
      Box,
      name,
      (box, world) => (isCached || world.time >= 0 ? (RULES[name] as Rule)(box, world) : null) as never,
    )
  ),

  setup(stage, { cached }) {
    isCached = cached;
    stage.add(Floor, { from: [0, 0], to: [20, 20] });
    stage.add(Region, { from: [0, 0], to: [20, 20], label: "store room" });
    for (let index = 0; index < BOXES; index++) {
      stage.add(Box, { at: [8 + 0.4 * Math.floor(index / 15), 7.2 + 0.4 * (index % 15)] });
    }
    stage.add(Human, { at: [2, 10], mind: "observer" });
  },

  minds: {
    async observer(me) {
      const percepts = me.attend(Box, { fields: PROPERTIES.slice(0, me.params.properties), rate: 20 });
      me.wait(me.params.seconds).then(() => percepts.drop());
      let properties = 0;
      for await (const { values } of percepts) {
        properties += Object.values(values).filter((value) => value !== null).length;
      }
      me.report("properties", properties);
    },
  },
});
