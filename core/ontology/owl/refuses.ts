import { InputError } from "../../basics/input_error.ts";

/** Whether one of the ontology's own checks turns something down. */
export function refuses(attempt: () => unknown): boolean {
  try {
    attempt();
    return false;
  } catch (error) {
    if (error instanceof InputError) return true;
    throw error;
  }
}
