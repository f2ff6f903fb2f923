// A mind knows only what it attends to, and what its senses then reach.
import { defineScenario } from "incarna";
import { Crate, Floor, Human, Turn } from "incarna/concepts";

export default defineScenario({
  name: "perceive",
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [12, 6] });
    stage.add(Crate, { id: "ahead", at: [10, 3] });
    stage.add(Crate, { id: "behind", at: [2, 3] });
    stage.add(Human, { id: "ada", at: [6, 3], facing: [1, 0], mind: "looker" });
  },
  minds: {
    async looker(me) {
      const crates = (): string[] => me.known(Crate).map(({ id }) => id);
      await me.wait(1);
      me.report("unattended", crates());

      me.attend(Crate);
      await me.wait(1);
      me.report("attended", crates());

      // The first is out of sight now, but she remembers it.
      await me.do(Turn, { direction: [-1, 0] });
      await me.wait(1);
      me.report("turned", crates());
    },
  },
});
