// A state runs a behaviour until a transition leads to another. That behaviour can be a machine of its own.
import { defineScenario } from "incarna";
import { Floor, Human, MoveTo, Speak } from "incarna/concepts";
import { act, recall, stateMachine } from "incarna/minds";

const rounds = stateMachine("rounds", {
  east: { run: act(MoveTo, { target: [9, 1] }), done: "west" },
  // From here it goes east three times out of four.
  west: { run: act(MoveTo, { target: [1, 1] }), done: { east: 3, rest: 1 } },
  rest: { on: [{ after: 2, to: "east" }] },
});

const guardDuty = stateMachine("guard duty", {
  patrol: { run: rounds, on: [{ when: (me) => recall(me, Human, { maxAge: 0 }).length > 0, to: "challenge" }] },
  challenge: { run: act(Speak, { text: "Who goes there?" }), done: "succeed" },
});

export default defineScenario({
  name: "state-machine",
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [14, 6] });
    stage.add(Human, { id: "ada", at: [1, 1], mind: "guard" });
  },
  minds: {
    async guard(me) {
      me.attend(Human, { fields: ["at"] });
      await guardDuty(me);
      me.report("challenged", me.known(Human)[0].id);
    },
  },
  async direct(stage) {
    await stage.wait(15);
    stage.add(Human, { id: "stranger", at: [13, 3] });
  },
});
