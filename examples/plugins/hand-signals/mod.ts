import { defineAct, definePlugin, field, perform } from "incarna";
import { Gesture } from "incarna/concepts";

const GESTURES = { halt: "stop", come: "beckon", "that way": "point", "all clear": "wave", understood: "nod" } as const;

const HandSignal = defineAct("HandSignal", {
  doc: "A signal made without a sound. Only those who watch it understand it.",
  fields: {
    meaning: field.symbol(Object.keys(GESTURES) as (keyof typeof GESTURES)[]),
    place: field.position({ optional: true, doc: "What is pointed at." }),
  },
});

export default definePlugin({
  name: "hand-signals",
  concepts: [HandSignal],
  options: { seconds: field.number({ default: 1, min: 0.1, unit: "s", doc: "How long a signal is held." }) },
  start: ({ seconds }) => ({
    actions: [perform(HandSignal, function* (act) {
      const gesture = act.start(Gesture, { gesture: GESTURES[act.args.meaning], seconds }, { signal: true });
      while (!gesture.outcome) yield;
      if (!gesture.outcome.ok) act.fail(gesture.outcome.reason);
    })],
  }),
});
