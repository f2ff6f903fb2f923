/** The decision toolkit. This is `incarna/minds`. */
export {};
