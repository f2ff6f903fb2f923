import { RdfXmlParser } from "rdfxml-streaming-parser";
import type { Graph } from "../graph.ts";
import { DEFAULT_BASE, RDF } from "../terms.ts";
import { addQuad, type RdfQuad } from "./add_quad.ts";
import type { XmlReader, XmlTag } from "./xml.ts";

const IMPLIED_ROOT: XmlTag = {
  name: "rdf:RDF",
  prefix: "rdf",
  local: "RDF",
  uri: RDF,
  attributes: {},
  ns: {},
  isSelfClosing: false,
};

/** The library's grammar without its own XML parser, which neither nests entities nor notices a truncated file. */
class RdfXmlGrammar extends RdfXmlParser implements XmlReader {
  readonly #graph: Graph;
  #started = false;

  constructor(graph: Graph) {
    // Ontology editors let a space into an IRI, and repeat an rdf:ID.
    super({ baseIRI: DEFAULT_BASE, validateUri: false, allowDuplicateRdfIds: true });
    this.#graph = graph;
  }

  open(tag: XmlTag): void {
    if (!this.#started && !(tag.uri === RDF && tag.local === "RDF")) this.onTag(IMPLIED_ROOT);
    this.#started = true;
    // The grammar would copy every namespace declaration into every element below it.
    const attributes = Object.entries(tag.attributes).filter(([, { prefix }]) => prefix !== "xmlns");
    this.onTag({ ...tag, attributes: Object.fromEntries(attributes) });
  }

  text(text: string): void {
    this.onText(text);
  }

  close(): void {
    this.onCloseTag();
  }

  override push(quad: RdfQuad): boolean {
    addQuad(this.#graph, quad);
    return true;
  }
}

export function rdfXmlReader(graph: Graph): XmlReader {
  return new RdfXmlGrammar(graph);
}
