// An agenda pursues its most important goal. One that is put aside is taken up again afterwards.
import { defineScenario } from "incarna";
import { Floor, Human, MoveTo, Sound } from "incarna/concepts";
import { act, Agenda } from "incarna/minds";

export default defineScenario({
  name: "priorities",
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [16, 8] });
    stage.add(Human, { id: "ada", at: [1, 1], mind: "clerk" });
  },
  minds: {
    async clerk(me) {
      const agenda = new Agenda(me);
      const finished: string[] = [];
      agenda.adopt("post a letter", act(MoveTo, { target: [15, 1] })).then(() => finished.push("letter"));

      const ring = await me.notice(Sound);
      const answer = act(MoveTo, { target: ring!.at! });
      agenda.adopt("answer the phone", answer, { priority: 1 }).then(() => finished.push("phone"));

      await agenda.done();
      me.report("finished", finished);
    },
  },
  async direct(stage) {
    await stage.wait(3);
    stage.emit(Sound, { at: [3, 7], loudness: 80 });
  },
});
