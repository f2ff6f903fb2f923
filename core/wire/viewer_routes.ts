// The server's addresses, below wherever it is mounted. That of outside minds is in outside.ts.

/** JSON both ways. */
export const WORLD_SOCKET = "/socket/world";
/** Binary frames to the browser, on a socket of their own so that they can be skipped. It takes a `Camera`. */
export const POSE_SOCKET = "/socket/poses";
/** A room is at `/sync/<room>`. */
export const SYNC_PATH = "/sync";

export const WORLD_PATH = "/api/world";
/** Answers with the current `Rooms`. */
export const ROOMS_PATH = "/api/rooms";
export const EDITS_PATH = "/api/edits";
export const LEVEL_PATH = "/api/level";
export const LINKS_PATH = "/api/links";
export const PLAYERS_PATH = "/api/players";
/** GET downloads the recording of what is shown. PUT opens the one that is sent. */
export const RECORDING_PATH = "/api/recording";
/** Lists the `StoredRun`s. */
export const RECORDINGS_PATH = "/api/recordings";
