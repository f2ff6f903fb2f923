// A dialogue has a host, guests who may decline, and turns. `say` waits for one, and listeners face the speaker.
import { defineScenario } from "incarna";
import { Floor, Human, Inform, Query } from "incarna/concepts";
import { hostDialogue, joinDialogue } from "incarna/minds";

const host = hostDialogue("lunch", { with: ["ben", "cleo", "dev"] }, async (me, talk) => {
  await talk.say(Query, { text: "What shall we eat?" }, { next: "cleo" });
  const wishes: string[] = [];
  for (let line = await talk.hear(); line; line = await talk.hear()) wishes.push(`${line.from}: ${line.value}`);
  me.report("wishes", wishes);
});

const guest = joinDialogue({ accept: (me) => !me.context.busy, timeout: 10 }, async (me, talk) => {
  await talk.hear();
  await talk.say(Inform, { about: "lunch", value: me.context.likes });
});

export default defineScenario({
  name: "dialogue",
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [6, 6] });
    stage.add(Human, { id: "ada", at: [2, 3], mind: "host" });
    stage.add(Human, { id: "ben", at: [3, 2], mind: "guest", context: { likes: "soup" } });
    stage.add(Human, { id: "cleo", at: [3, 4], mind: "guest", context: { likes: "salad" } });
    stage.add(Human, { id: "dev", at: [5, 3], mind: "guest", context: { busy: true } });
  },
  minds: { host, guest },
});
