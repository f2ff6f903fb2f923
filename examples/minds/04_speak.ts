// Speech travels through the world: it reaches those nearby, addressed or not, and nobody far away.
import { defineScenario } from "incarna";
import { Floor, Human, Inform } from "incarna/concepts";

export default defineScenario({
  name: "speak",
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [24, 6] });
    stage.add(Human, { id: "ada", at: [1, 3], mind: "speaker" });
    stage.add(Human, { id: "ben", at: [3, 3], facing: [-1, 0], mind: "listener" });
    stage.add(Human, { id: "cleo", at: [7, 1], mind: "listener" });
    stage.add(Human, { id: "dev", at: [22, 3], mind: "listener" });
  },
  minds: {
    async speaker(me) {
      await me.wait(1);
      const said = await me.say(Inform, { to: "ben", about: "lunch", value: "at noon" });
      me.report("heardBy", said.heardBy);
    },
    async listener(me) {
      const news = await me.hear(Inform, { timeout: 10 });
      me.report("lunch", news?.value ?? null);
    },
  },
});
