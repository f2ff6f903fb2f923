// An action can say what it needs and how to get that. Only the steps that are missing are taken.
import { defineScenario } from "incarna";
import { Extinguish, Extinguisher, Fire, Floor, Human, PickUp } from "incarna/concepts";
import { prepared, waitFor, walkUpAnd } from "incarna/minds";

const putOut = prepared("put the fire out", {
  applicable: (me) => me.known(Fire).length > 0,
  needs: {
    "a tool in sight": {
      holds: (me) => me.known(Extinguisher).length > 0,
      by: waitFor("an extinguisher", (me) => me.known(Extinguisher).length > 0, { timeout: 5 }),
    },
    "the tool in hand": { holds: (me) => me.holding.includes("tool"), by: walkUpAnd(PickUp, { item: "tool" }) },
  },
  // How near one must be comes from the declaration of the action.
  run: walkUpAnd(Extinguish, { fire: "fire", tool: "tool" }),
});

export default defineScenario({
  name: "preparation",
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [14, 8] });
    stage.add(Extinguisher, { id: "tool", at: [5, 6] });
    stage.add(Fire, { id: "fire", at: [11, 3] });
    stage.add(Human, { id: "ada", at: [1, 4], mind: "warden" });
  },
  minds: {
    async warden(me) {
      await me.until(() => me.known(Fire).length > 0);
      me.attend(Extinguisher);
      await putOut(me);
    },
  },
  finish: (stage) => stage.report("fireOut", stage.all(Fire).length === 0),
});
