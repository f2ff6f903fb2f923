import { checkField } from "./check_field.ts";
import { checkValue } from "./check_value.ts";
import { checkChanges, checkOptions, checkValues, requireField } from "./check_values.ts";
import type { Concept, Condition, Declaration, Kind, Traits } from "./concept.ts";
import { type Field, field, type Fields } from "./field.ts";
import { InputError } from "../basics/input_error.ts";
import { isMap, type JsonMap, show } from "../basics/json.ts";
import { checkLook } from "./look.ts";

export const MAX_FIELDS = 512;
const CONCEPT_NAME = /^[\p{L}_][\p{L}\p{N}_:.-]{0,127}$/u;
const FIELD_NAME = /^[\p{L}_][\p{L}\p{N}_]{0,127}$/u;

/** Entities, beliefs and heard acts carry these beside their fields. */
export const RESERVED_FIELDS: Record<Kind, readonly string[]> = {
  entity: ["id", "concept", "sensed"],
  event: ["id", "concept", "sensed"],
  action: ["id", "concept", "actor"],
  act: ["id", "concept", "sensed", "from"],
  protocol: [],
};

const TRAITS_BY_KIND: Record<Kind, readonly (keyof Traits)[]> = {
  entity: ["senses", "look"],
  event: ["senses"],
  action: ["senses", "resources", "requires", "ensures", "offeredBy", "roles"],
  act: ["words", "gesture"],
  protocol: ["moves", "deadlines"],
};

const NO_TRAITS: Traits = {
  senses: [],
  look: [],
  resources: [],
  requires: [],
  ensures: [],
  offeredBy: null,
  roles: [],
  words: null,
  gesture: null,
  moves: [],
  deadlines: {},
};

const CONDITION = { of: field.text(), where: field.json(), within: field.number({ min: 0 }), else: field.text() };
const MOVE = {
  from: field.text(),
  by: field.symbol(["initiator", "participant"]),
  act: field.text(),
  to: field.text(),
};

/** Checks a declaration, which may come from a stranger's script, and applies inheritance. */
export function buildConcept({ kind, name, options }: Declaration, parents: readonly Concept[]): Concept {
  if (typeof name !== "string" || !CONCEPT_NAME.test(name)) {
    throw new InputError(`A concept's name must be one word, such as "Lamp", not ${show(name)}.`);
  }
  checkOptions(options, ["extends", "doc", "abstract", "fields", "defaults", ...TRAITS_BY_KIND[kind]], name);
  for (const parent of parents) {
    if (parent.kind !== kind) {
      throw new InputError(`The ${kind} ${name} cannot extend the ${parent.kind} ${parent.name}.`);
    }
  }
  const fields = gatherFields(kind, name, options, parents);
  const abstract = checkValue(field.boolean(), options.abstract ?? false, `"abstract" of ${name}`) as boolean;
  const place = fields.at;
  if (kind === "entity" && !abstract && (place?.type !== "position" || place.many || place.optional)) {
    throw new InputError(`${name} needs a place: extend PhysicalObject or Spot, or give it a position field "at".`);
  }
  return Object.freeze({
    kind,
    name,
    doc: checkValue(field.text(), options.doc ?? "", `"doc" of ${name}`) as string,
    abstract,
    parents: parents.map((parent) => parent.name),
    lineage: [name, ...nearestFirst(parents.flatMap((parent) => parent.lineage))],
    fields,
    ...gatherTraits(kind, name, options, parents, fields),
  });
}

/** An ancestor shared by two parents goes after both. */
function nearestFirst(names: string[]): string[] {
  return names.filter((name, index) => names.lastIndexOf(name) === index);
}

function gatherFields(kind: Kind, name: string, options: JsonMap, parents: readonly Concept[]): Fields {
  const fields: Record<string, Field> = {};
  for (const parent of parents) {
    for (const [key, spec] of Object.entries(parent.fields)) {
      if (Object.hasOwn(fields, key) && shapeOf(fields[key]) !== shapeOf(spec)) {
        throw new InputError(`The parents of ${name} disagree about the field "${key}".`);
      }
      fields[key] ??= spec;
    }
  }
  const own = options.fields ?? {};
  if (!isMap(own)) throw new InputError(`"fields" of ${name} must be { name: field }, not ${show(own)}.`);
  for (const [key, spec] of Object.entries(own)) {
    if (!FIELD_NAME.test(key) || key in Object.prototype || RESERVED_FIELDS[kind].includes(key)) {
      throw new InputError(`${name} cannot have a field named ${show(key)}.`);
    }
    if (key in fields) throw new InputError(`${name} already inherits "${key}". Change its default under "defaults".`);
    fields[key] = checkField(spec, `the field "${key}" of ${name}`);
  }
  if (Object.keys(fields).length > MAX_FIELDS) throw new InputError(`${name} has more than ${MAX_FIELDS} fields.`);
  for (const [key, value] of Object.entries(checkChanges(fields, options.defaults ?? {}, name))) {
    fields[key] = { ...fields[key], default: value };
  }
  return Object.freeze(fields);
}

function shapeOf({ type, many, optional, computed, min, max, integer, symbols, of }: Field): string {
  return JSON.stringify([type, many, optional, computed, min, max, integer, symbols, of]);
}

function gatherTraits(kind: Kind, name: string, options: JsonMap, parents: readonly Concept[], fields: Fields): Traits {
  const traits: Record<string, unknown> = { ...NO_TRAITS };
  for (const trait of TRAITS_BY_KIND[kind]) {
    const inherited = parents.find((parent) => parent[trait] !== NO_TRAITS[trait])?.[trait] ?? NO_TRAITS[trait];
    traits[trait] = options[trait] === undefined ? inherited : checkTrait(trait, options[trait], name, fields);
  }
  return traits as unknown as Traits;
}

function checkTrait(trait: keyof Traits, value: unknown, name: string, fields: Fields): unknown {
  const subject = `"${trait}" of ${name}`;
  const items = (): readonly unknown[] => checkValue(field.json({ many: true }), value, subject) as unknown[];
  switch (trait) {
    case "senses":
    case "resources":
    case "roles":
      return checkValue(field.text({ many: true }), value, subject);
    case "words":
    case "gesture":
      return checkValue(field.text({ optional: true }), value, subject);
    case "look":
      return checkLook(value, fields, name);
    case "requires":
    case "ensures":
      return items().map((condition) => checkCondition(condition, name, fields));
    case "offeredBy":
      return checkCondition(value, name, fields);
    case "moves":
      return items().map((move) => checkValues(MOVE, move, `a move of ${name}`));
    case "deadlines": {
      const states = Object.keys(isMap(value) ? value : {}).map((state) => [state, field.number({ min: 0 })]);
      return checkChanges(Object.fromEntries(states), value, subject);
    }
  }
}

function checkCondition(input: unknown, name: string, fields: Fields): Condition {
  const condition = checkChanges(CONDITION, input, `a condition of ${name}`) as unknown as Condition;
  if (condition.of === "actor") return condition;
  requireField(fields, String(condition.of), name);
  if (fields[condition.of].type !== "ref" || fields[condition.of].many) {
    throw new InputError(`A condition of ${name} is about "${condition.of}", which is not a single reference.`);
  }
  return condition;
}
