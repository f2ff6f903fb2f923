// A goal is a scope. When it ends, so does everything that was started in it.
import { defineScenario } from "incarna";
import { Alarm, Floor, Human, MoveTo } from "incarna/concepts";

export default defineScenario({
  name: "cancel",
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [30, 6] });
    stage.add(Human, { id: "ada", at: [1, 3], mind: "walker" });
  },
  minds: {
    async walker(me) {
      // It is not awaited, so it runs beside the lines that follow.
      const errand = me.goal("cross the hall", async () => {
        await me.do(MoveTo, { target: [29, 3] });
        me.report("crossed", true);
      });
      await me.notice(Alarm);
      errand.drop();

      await me.wait(30);
      me.report("stoppedShort", me.at[0] < 10);
    },
  },
  async direct(stage) {
    await stage.wait(4);
    stage.emit(Alarm, { at: [15, 3] });
  },
});
