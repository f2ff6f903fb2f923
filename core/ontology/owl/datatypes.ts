import type { FieldSpec } from "../field.ts";
import { OWL, RDF, RDFS, schemaOrg, XSD } from "./terms.ts";

const whole = (bounds: { min?: number; max?: number } = {}): FieldSpec => ({
  type: "number",
  integer: true,
  ...bounds,
});
const signed = (bits: number): FieldSpec => whole({ min: -(2 ** (bits - 1)), max: 2 ** (bits - 1) - 1 });
const unsigned = (bits: number): FieldSpec => whole({ min: 0, max: 2 ** bits - 1 });

const FIELDS_BY_DATATYPE: [iris: string[], spec: FieldSpec][] = [
  [[`${XSD}boolean`, ...schemaOrg("Boolean")], { type: "boolean" }],
  [[`${XSD}decimal`, `${XSD}float`, `${XSD}double`, `${OWL}real`, `${OWL}rational`], { type: "number" }],
  [["Number", "Float"].flatMap(schemaOrg), { type: "number" }],
  [[`${XSD}integer`, `${XSD}long`, ...schemaOrg("Integer")], whole()],
  [[`${XSD}int`], signed(32)],
  [[`${XSD}short`], signed(16)],
  [[`${XSD}byte`], signed(8)],
  [[`${XSD}nonNegativeInteger`, `${XSD}unsignedLong`], whole({ min: 0 })],
  [[`${XSD}unsignedInt`], unsigned(32)],
  [[`${XSD}unsignedShort`], unsigned(16)],
  [[`${XSD}unsignedByte`], unsigned(8)],
  [[`${XSD}positiveInteger`], whole({ min: 1 })],
  [[`${XSD}nonPositiveInteger`], whole({ max: 0 })],
  [[`${XSD}negativeInteger`], whole({ max: -1 })],
  [["langString", "PlainLiteral", "XMLLiteral", "HTML"].map((name) => RDF + name), { type: "text" }],
  [["Text", "URL", "Date", "DateTime", "Time"].flatMap(schemaOrg), { type: "text" }],
  [[`${RDFS}Literal`, `${RDF}JSON`], { type: "json" }],
];

const FIELDS = new Map(FIELDS_BY_DATATYPE.flatMap(([iris, spec]) => iris.map((iri) => [iri, spec])));

/** The field that holds a standard datatype. Dates, durations and the rest of XML Schema are kept as text. */
export function datatypeField(iri: string): FieldSpec | undefined {
  return FIELDS.get(iri) ?? (iri.startsWith(XSD) ? { type: "text" } : undefined);
}

/** The number that a literal spells, or NaN. */
export function toNumber(text: string): number {
  return /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(text.trim()) ? Number(text) : NaN;
}

/** Narrows a field by facets such as `minInclusive`. `exact` is false if it still allows more than they do. */
export function withFacets(base: FieldSpec, facets: readonly [string, string][]): { spec: FieldSpec; exact: boolean } {
  const spec = { ...base };
  let exact = true;
  for (const [name, text] of facets) {
    const [, end, exclusive] = /^(min|max)(?:Inclusive|(Exclusive))$/.exec(name) ?? [];
    const bound = toNumber(text);
    const usable = end !== undefined && spec.type === "number" && Number.isFinite(bound);
    const step = exclusive && spec.integer ? 1 : 0;
    if (usable && end === "min") spec.min = Math.max(spec.min ?? -Infinity, bound + step);
    if (usable && end === "max") spec.max = Math.min(spec.max ?? Infinity, bound - step);
    if (!usable || (exclusive && !spec.integer)) exact = false;
  }
  return { spec, exact };
}
