import { checkId, checkValue } from "../ontology/check_value.ts";
import { requireField } from "../ontology/check_values.ts";
import type { Concept } from "../ontology/concept.ts";
import { field } from "../ontology/field.ts";
import { InputError } from "../basics/input_error.ts";
import { show } from "../basics/json.ts";
import { checkWhere } from "../ontology/where.ts";
import type { Interest } from "./commands.ts";
import { TICKS_PER_SECOND } from "./time.ts";

export const MAX_SUBSCRIPTIONS = 256;

type Unchecked = { [K in "fields" | "rate" | "source" | "where"]?: unknown };

/** Checks what a mind wants to attend to. The mind does so to name the line, and the engine because it must. */
export function checkInterest(concept: Concept, { fields, rate, source, where }: Unchecked): Interest {
  const interest: Interest = { concept: concept.name };
  const subject = `a subscription to ${concept.name}`;
  if (fields !== undefined) {
    interest.fields = checkValue(field.text({ many: { min: 1 } }), fields, `"fields" of ${subject}`) as string[];
  }
  if (source !== undefined) interest.source = checkId(source, `"source" of ${subject}`);
  if (where !== undefined) interest.where = checkWhere(concept.fields, where, concept.name);
  if (rate === "once" || rate === "change" || (typeof rate === "number" && rate > 0 && rate <= TICKS_PER_SECOND)) {
    interest.rate = rate;
  } else if (rate !== undefined) {
    const wanted = `"change", "once" or up to ${TICKS_PER_SECOND} times a second`;
    throw new InputError(`"rate" of ${subject} must be ${wanted}, not ${show(rate)}.`);
  }
  for (const name of [...interest.fields ?? [], ...Object.keys(interest.where ?? {})]) {
    requireField(concept.fields, name, concept.name);
    if (concept.fields[name].senses?.length === 0) {
      throw new InputError(`No sense perceives "${name}" of ${concept.name}, so it cannot be attended to.`);
    }
  }
  return interest;
}
