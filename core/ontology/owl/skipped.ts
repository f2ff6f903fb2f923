/** Something in the file that the module does not express, or expresses only in part. */
export interface Skipped {
  /** The IRI that it is about, or "" if it is about no one class or property. */
  iri: string;
  what: string;
  reason: string;
}

export type Skip = (iri: string, what: string, reason: string) => void;

/** In a fixed order and without repeats, whatever order the file had. */
export function tidySkipped(skipped: readonly Skipped[]): Skipped[] {
  const byKey = new Map(skipped.map((item) => [`${item.reason}\n${item.iri}\n${item.what}`, item]));
  return [...byKey.keys()].sort().map((key) => byKey.get(key)!);
}
