// A behaviour succeeds or fails. A sequence needs all its children to succeed, and a fallback only one.
import { defineScenario } from "incarna";
import { Door, Floor, Human, MoveTo, OpenDoor, Unlock, Wall } from "incarna/concepts";
import { act, fallback, sequence } from "incarna/minds";

const door = { door: "door" };

const goThrough = sequence(
  "go through the door",
  act(MoveTo, { target: [5.3, 3] }),
  fallback("get it open", act(OpenDoor, door), sequence("unlock it first", act(Unlock, door), act(OpenDoor, door))),
  act(MoveTo, { target: [10, 3] }),
  // Any function of `me` is a behaviour too.
  (me) => me.report("through", me.at[0] > 6),
);

export default defineScenario({
  name: "behaviour-tree",
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [12, 6] });
    stage.add(Wall, { from: [6, 0], to: [6, 6] });
    stage.add(Door, { id: "door", at: [6, 3], locked: true });
    stage.add(Human, { id: "ada", at: [1, 3], mind: "goThrough" });
  },
  minds: { goThrough },
});
