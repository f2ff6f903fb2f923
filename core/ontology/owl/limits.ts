export const MAX_FILE_BYTES = 64 * 2 ** 20;
export const MAX_STATEMENTS = 1_000_000;
export const MAX_IRI_CHARACTERS = 4096;

/** Of elements, brackets, class expressions and XML entities alike. */
export const MAX_NESTING = 200;

export const MAX_ENTITY_CHARACTERS = 65_536;
/** What all the entities of a file may expand to, counting every use. */
export const MAX_EXPANDED_CHARACTERS = 128 * 2 ** 20;

/** Leaves room, among the concepts that one run may hold, for the bundled ones and the scenario's own. */
export const MAX_CLASSES = 9000;
export const MAX_PROPERTIES = 5000;
export const MAX_ANCESTORS = 200;

/** Expressions may share their parts, so a small file can describe an enormous one. */
export const MAX_LOOKUPS = 10_000_000;
