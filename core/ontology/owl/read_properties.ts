import { type Expression, readExpression } from "./expression.ts";
import type { Graph } from "./graph.ts";
import { MAX_ANCESTORS, MAX_PROPERTIES } from "./limits.ts";
import { isBuiltIn, isNamed, OWL, RDF, RDFS, schemaOrg } from "./terms.ts";

export interface OwlProperty {
  iri: string;
  /** A plain RDF property does not say. */
  holds: "things" | "data" | "either";
  functional: boolean;
  domains: Expression[];
  ranges: Expression[];
}

const OBJECT_PROPERTY_TYPES = ["Object", "Transitive", "Symmetric"].map((kind) => `${OWL}${kind}Property`);
export const PROPERTY_TYPES = [...OBJECT_PROPERTY_TYPES, `${OWL}DatatypeProperty`, `${RDF}Property`];

type End = "domain" | "range";

/** The declared properties, by IRI. */
export function readProperties(graph: Graph): OwlProperty[] {
  const iris = [...graph.subjects()].filter((iri) => isNamed(iri) && !isBuiltIn(iri) && isProperty(graph, iri)).sort();
  if (iris.length > MAX_PROPERTIES) {
    throw graph.error(`It has ${iris.length} properties, more than the limit of ${MAX_PROPERTIES}.`);
  }
  const inverses = new Map<string, string>();
  for (const iri of iris) {
    for (const other of graph.nodes(iri, `${OWL}inverseOf`)) inverses.set(iri, other).set(other, iri);
  }

  /** A property that gives no domain or range has that of its inverse, or of the nearest property above it. */
  const ends = (iri: string, end: End): Expression[] => {
    const nearestFirst = new Set([iri]);
    for (const property of nearestFirst) {
      const inverse = inverses.get(property);
      const own = statedEnds(graph, property, end);
      const found = own.length > 0 || !inverse
        ? own
        : statedEnds(graph, inverse, end === "domain" ? "range" : "domain");
      if (found.length > 0 || nearestFirst.size > MAX_ANCESTORS) return found;
      for (const parent of graph.nodes(property, `${RDFS}subPropertyOf`).sort()) nearestFirst.add(parent);
    }
    return [];
  };

  return iris.map((iri) => ({
    iri,
    holds: holds(graph, iri),
    functional: graph.hasType(iri, [`${OWL}FunctionalProperty`]),
    domains: ends(iri, "domain"),
    ranges: ends(iri, "range"),
  }));
}

function isProperty(graph: Graph, iri: string): boolean {
  if (!graph.hasType(iri, PROPERTY_TYPES)) return false;
  return holds(graph, iri) !== "either" || !graph.hasType(iri, [`${OWL}AnnotationProperty`]);
}

function holds(graph: Graph, iri: string): OwlProperty["holds"] {
  if (graph.hasType(iri, OBJECT_PROPERTY_TYPES)) return "things";
  return graph.hasType(iri, [`${OWL}DatatypeProperty`]) ? "data" : "either";
}

function statedEnds(graph: Graph, iri: string, end: End): Expression[] {
  const read = (predicate: string): Expression[] =>
    [...new Set(graph.nodes(iri, predicate))].map((node) => readExpression(graph, node));
  const [strict, included] = [read(RDFS + end), schemaOrg(`${end}Includes`).flatMap(read)];
  if (strict.length > 0) return strict;
  return included.length > 1 ? [{ form: "or", parts: included }] : included;
}
