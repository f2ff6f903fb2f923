export const OBSERVERS = 200;
export const OBJECTS = 100;
/** One object in so many is of the kind that matters to a filtering observer. */
export const ONE_IN = 5;
export const PROPERTIES = ["at", "facing", "paint", "weight", "lit"] as const;
export const LOOKS_PER_SECOND = 5;
