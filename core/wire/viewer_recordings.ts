// What browsers and the server say to each other about recordings and forks.

export const RECORDING_ENDING = ".rec";

/** What is being shown. Each layer lies over the one from which it was reached, and that one waits. */
export type Layer = LiveLayer | RecordingLayer;

export interface LiveLayer {
  kind: "live" | "fork";
  /** That of its scene document. */
  room: string;
  /** The simulated second at which it began. */
  from: number;
  /** It can be rewound and downloaded. */
  recorded: boolean;
}

export interface RecordingLayer {
  kind: "recording";
  seconds: number;
  /** Says so, if the run went on beyond what the file holds. */
  notice: string | null;
  whyNoFork: string | null;
  /** What leaving it goes back to. */
  beneath: Layer["kind"] | null;
}

/** From the most notable to the least. */
export const MARK_KINDS = ["fault", "outside", "event", "removal", "failure", "act"] as const;

/** Something worth finding in a recording. */
export interface Mark {
  time: number;
  kind: typeof MARK_KINDS[number];
  text: string;
  /** Whom or what it concerns. */
  entity: string | null;
}

/** The recording of one of this server's runs. */
export interface StoredRun {
  name: string;
  bytes: number;
  /** In milliseconds since 1970. */
  modified: number;
}

/** Moves between layers. These need the edit token. */
export type Travel =
  | { type: "rewind" | "fork" }
  | { type: "open"; name: string }
  /** It names what it leaves, so that two people who ask at once do not leave two layers. */
  | { type: "leave"; kind: "recording" | "fork" };

export function isTravel(message: { type: string }): message is Travel {
  return ["rewind", "fork", "open", "leave"].includes(message.type);
}
