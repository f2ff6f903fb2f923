import { defineEntity, definePlugin } from "incarna";
import { Human } from "incarna/concepts";

export default definePlugin({
  name: "bell",
  concepts: [defineEntity("Bell")],
  systems: [(world) => world.report("listeners", world.all(Human).length)],
});
