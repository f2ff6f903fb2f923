/** What the sandbox offers to the runtime module inside it. */
export interface GuestHost {
  /** Resolves once the microtask queue is empty and no granted request is outstanding. It uses no global timer. */
  settle(): Promise<void>;
  /** Console output is labelled with whatever `label` returns at the time of the call, such as an agent id. */
  labelLogs(label: () => string | undefined): void;
  /**
   * Receives uncaught errors and unhandled rejections, which then do not end the worker. The handler is called in
   * the async context of the code that failed.
   */
  onUncaught(handler: (error: unknown) => void): void;
}

/** A runtime module exports `serve`. `load` evaluates the author's script, later, when the runtime asks. */
export type Serve = (
  load: () => Promise<Record<string, unknown>>,
  host: GuestHost,
) => (request: unknown) => unknown | Promise<unknown>;
