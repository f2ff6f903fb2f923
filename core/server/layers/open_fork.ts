import { InputError } from "../../basics/input_error.ts";
import { Ontology } from "../../ontology/ontology.ts";
import type { Recording } from "../../recording/recording.ts";
import type { ForkProgress, RecordingShelf } from "../../recording/shelf.ts";
import { secondsAt } from "../../wire/time.ts";
import { Chronicle, CHRONICLE_KINDS, readTrace } from "../chronicle/chronicle.ts";
import { LiveSession } from "./live_session.ts";
import type { DroppedLevel, Loaded } from "./live_world.ts";

export interface ForkOptions extends ForkProgress {
  shelf: RecordingShelf;
  onNotice?(text: string): void;
}

/**
 * A live world that goes on from a tick of a recording, paused so that it can be edited first. Its edits have a
 * document of their own, which ends with it. A restart forks again from the same tick.
 */
export function openFork(recording: Recording, tick: number, options: ForkOptions): Promise<LiveSession> {
  const { shelf, signal, onProgress, onNotice } = options;
  let past: Chronicle;
  const load = async (level?: DroppedLevel, seed?: number): Promise<Loaded> => {
    if (level || seed !== undefined) throw new InputError("A fork keeps the level and the seed of its recording.");
    past = new Chronicle(new Ontology(recording.about.concepts));
    await readTrace(recording, { ticks: [0, tick], kinds: CHRONICLE_KINDS, note: past.note, signal });
    // It runs the recorded code, so no save of the script concerns it.
    return { run: (await shelf.fork(recording, tick, { signal, onProgress })).run, files: [] };
  };
  const session = { load, onNotice, recordings: shelf, paused: true, past: () => past };
  return LiveSession.open(session, { kind: "fork", from: secondsAt(tick) });
}
