// deno-lint-ignore-file no-control-regex
const COLOUR_CODES = /\x1b\[[\d;]*m/g;
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Text that cannot drive a terminal: colours are dropped, and controls other than tab and newline are spelt out. */
export function harmlessText(text: string): string {
  return text.replace(COLOUR_CODES, "").replaceAll("\r\n", "\n")
    .replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
