import type { Graph } from "./graph.ts";
import { MAX_ANCESTORS } from "./limits.ts";
import type { OwlClass } from "./read_classes.ts";
import type { Skip } from "./skipped.ts";
import { localName } from "./terms.ts";

export interface OrderedClass extends OwlClass {
  ancestors: ReadonlySet<string>;
}

/** The classes with each after its parents. A cycle is cut at the link that closes it. */
export function orderClasses(classes: readonly OwlClass[], graph: Graph, skip: Skip): OrderedClass[] {
  const byIri = new Map(classes.map((owlClass) => [owlClass.iri, owlClass]));
  const ordered = new Map<string, OrderedClass>();
  const path = new Set<string>();
  const tooMany = (iri: string): Error =>
    graph.error(`The class ${iri} has more than the limit of ${MAX_ANCESTORS} ancestors.`);

  const visit = (iri: string): OrderedClass => {
    const done = ordered.get(iri);
    if (done) return done;
    if (path.size > MAX_ANCESTORS) throw tooMany([...path][0]);
    path.add(iri);
    const owlClass = byIri.get(iri)!;
    const parents: string[] = [];
    const ancestors = new Set<string>();
    for (const parent of owlClass.parents) {
      if (path.has(parent)) {
        skip(iri, `subclass of ${localName(parent)}`, "It would make a concept its own ancestor.");
        continue;
      }
      parents.push(parent);
      for (const ancestor of [parent, ...visit(parent).ancestors]) ancestors.add(ancestor);
      if (ancestors.size > MAX_ANCESTORS) throw tooMany(iri);
    }
    path.delete(iri);
    ordered.set(iri, { ...owlClass, parents, ancestors });
    return ordered.get(iri)!;
  };

  for (const { iri } of classes) visit(iri);
  return [...ordered.values()];
}
