// Behaviours that run side by side share the mind's resources. The higher priority gets one, and the other waits.
import { defineScenario } from "incarna";
import { Floor, Human } from "incarna/concepts";
import { type Behaviour, parallel, pause, sequence, using } from "incarna/minds";

export default defineScenario({
  name: "resources",
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [4, 4] });
    stage.add(Human, { id: "ada", at: [2, 2], mind: "reader" });
  },
  minds: {
    async reader(me) {
      const began: string[] = [];
      const spend = (seconds: number, on: string): Behaviour => sequence(on, () => began.push(on), pause(seconds));
      await parallel(
        "have breakfast",
        using(["eyes", "hands"], 0, spend(10, "read")),
        using(["ears"], 0, spend(10, "listen to the radio")),
        sequence("get thirsty", pause(3), using(["hands"], 1, spend(2, "drink"))),
      )(me);
      me.report("began", began);
    },
  },
});
