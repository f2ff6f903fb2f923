// Ada has no mind here: one from outside walks her round a locked door, into earshot of a whisper.
import { defineScenario } from "incarna";
import { Door, Floor, Human, Inform, Wall } from "incarna/concepts";

export default defineScenario({
  name: "two-doors",
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [12, 12] });
    stage.add(Wall, { from: [6, 0], to: [6, 12] });
    stage.add(Door, { id: "near", at: [6, 2], locked: true });
    stage.add(Door, { id: "far", at: [6, 10] });
    stage.add(Human, { id: "ada", at: [2, 2] });
    stage.add(Human, { id: "sally", at: [11, 1.5], mind: "gossip" });
    stage.add(Human, { id: "mike", at: [11, 2.5] });
  },
  minds: {
    async gossip(me) {
      const code = 1000 + Math.floor(me.random.uniform() * 9000);
      while (true) {
        await me.say(Inform, { to: "mike", about: "door code", value: code, volume: "whisper" });
        await me.wait(3);
      }
    },
  },
});
