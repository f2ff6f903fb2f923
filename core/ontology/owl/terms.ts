export const RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
export const RDFS = "http://www.w3.org/2000/01/rdf-schema#";
export const OWL = "http://www.w3.org/2002/07/owl#";
export const XSD = "http://www.w3.org/2001/XMLSchema#";
export const SWRL = "http://www.w3.org/2003/11/swrl#";

export const TYPE = `${RDF}type`;
export const OWL_THING = `${OWL}Thing`;

/** The prefixes that the OWL syntaxes may use without declaring them. */
export const STANDARD_PREFIXES = { rdf: RDF, rdfs: RDFS, owl: OWL, xsd: XSD };

/** Stands in for a missing base, so that the result does not depend on where the file is kept. */
export const DEFAULT_BASE = "file:///ontology";

export interface Literal {
  text: string;
  language?: string;
  datatype?: string;
}

/** An IRI, a blank node ("_:" and a label), or a literal. */
export type Term = string | Literal;

export function isBlank(term: Term): boolean {
  return typeof term === "string" && term.startsWith("_:");
}

export function isNamed(term: Term): boolean {
  return typeof term === "string" && !term.startsWith("_:");
}

/** Whether an IRI belongs to the ontology languages themselves. */
export function isBuiltIn(iri: string): boolean {
  return [RDF, RDFS, OWL, XSD, SWRL].some((namespace) => iri.startsWith(namespace));
}

/** A schema.org term in both of its spellings. */
export function schemaOrg(name: string): string[] {
  return [`http://schema.org/${name}`, `https://schema.org/${name}`];
}

export function namespaceOf(iri: string): string {
  const body = iri.slice(0, -1);
  return iri.slice(0, Math.max(body.lastIndexOf("#"), body.lastIndexOf("/"), body.lastIndexOf(":")) + 1);
}

export function localName(iri: string): string {
  const name = iri.slice(namespaceOf(iri).length);
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}
