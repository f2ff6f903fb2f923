// Those who make their living on the square.
import { FipaRequest, Gesture, Inform, Speak } from "incarna/concepts";
import { act, type Behaviour, parallel, repeat, sequence, stateMachine } from "incarna/minds";
import { showing, standAt } from "./habits.ts";
import { BANDSTAND, before, type Pitch } from "./square.ts";

export function sell(pitch: Pitch): Behaviour {
  const serve: Behaviour = async (me) => {
    const sale = (await me.invited(FipaRequest))!;
    await me.do(Gesture, { gesture: "reach", seconds: me.random.uniform(1.5, 3.5) });
    await sale.say(Inform, { about: pitch.wares, value: "sold", text: "Here you are." });
  };
  const takePlace = standAt("go to the stall", before(pitch, -1), pitch.at, 0.2);
  return showing("selling", sequence(`sell ${pitch.wares}`, takePlace, repeat(Infinity, serve)));
}

const tricks = stateMachine("tricks", {
  juggle: { run: act(Gesture, { gesture: "wave", seconds: 3 }), done: { juggle: 1, toss: 2 }, failed: "juggle" },
  toss: { run: act(Gesture, { gesture: "point", seconds: 2 }), done: { juggle: 1, bow: 2 }, failed: "juggle" },
  bow: { run: act(Gesture, { gesture: "nod" }), uses: ["audience"], priority: 1, done: "juggle", failed: "juggle" },
});

const patter = stateMachine("patter", {
  "draw breath": { on: [{ after: 6, to: "call" }] },
  "call": { run: act(Speak, { text: "Roll up, roll up!" }), uses: ["audience"], done: "draw breath" },
});

export const juggle: Behaviour = showing(
  "performing",
  sequence("busk", standAt("take the stage", BANDSTAND, [0, 0, BANDSTAND[2]]), parallel("perform", tricks, patter)),
);
