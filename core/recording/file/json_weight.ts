// JSON such as `[{},{},…]` takes twenty times its length once parsed, and a process that runs out of heap aborts.

/** What the values of one block may take in memory, the characters of its texts apart. */
const MAX_VALUE_BYTES = 512 * 2 ** 20;
const [CONTAINER_BYTES, TEXT_BYTES, ITEM_BYTES] = [64, 16, 8];
const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, OPEN_MAP] = new TextEncoder().encode('"\\,[{');

/** Judged from the bytes, without parsing them. */
export function hasTooManyValues(json: Uint8Array): boolean {
  if (json.length * CONTAINER_BYTES <= MAX_VALUE_BYTES) return false;
  let bytes = 0;
  for (let at = 0; at < json.length && bytes <= MAX_VALUE_BYTES; at++) {
    if (json[at] === COMMA) bytes += ITEM_BYTES;
    else if (json[at] === OPEN_LIST || json[at] === OPEN_MAP) bytes += CONTAINER_BYTES;
    else if (json[at] === QUOTE) {
      bytes += TEXT_BYTES;
      at = closingQuote(json, at);
    }
  }
  return bytes > MAX_VALUE_BYTES;
}

function closingQuote(json: Uint8Array, opening: number): number {
  let at = opening + 1;
  while (at < json.length && json[at] !== QUOTE) at += json[at] === BACKSLASH ? 2 : 1;
  return at;
}
