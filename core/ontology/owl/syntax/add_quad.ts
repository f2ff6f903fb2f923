import type { Graph } from "../graph.ts";

interface RdfTerm {
  termType: string;
  value: string;
  language?: string;
  datatype?: { value: string };
}

/** A statement as the RDF libraries report it. */
export interface RdfQuad {
  subject: RdfTerm;
  predicate: RdfTerm;
  object: RdfTerm;
}

export function addQuad(graph: Graph, { subject, predicate, object }: RdfQuad): void {
  const node = ({ termType, value }: RdfTerm): string => termType === "NamedNode" ? value : `_:${value}`;
  const { termType, value, language, datatype } = object;
  const literal = termType === "Literal" ? { text: value, language, datatype: datatype?.value } : null;
  graph.add(node(subject), predicate.value, literal ?? node(object));
}
