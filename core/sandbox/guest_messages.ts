// A script can tamper with the worker's code, so nothing about a packet from the child is taken on trust.
import { attach } from "./attachments.ts";
import type { Ask, LogLine, Thrown } from "./protocol.ts";

export class MalformedMessage extends Error {}

export function parseReply(json: string, numbers: Float64Array): unknown {
  return wellFormed(() => attach(json, numbers));
}

export function parseLog(json: string): LogLine {
  const { level, label, text } = fieldsOf(json);
  const line = { level: oneOf(level, ["log", "warn", "error"]), text: textOf(text) };
  return label === undefined ? line : { ...line, label: textOf(label) };
}

export function parseThrown(json: string): Thrown {
  const { message, stack } = fieldsOf(json);
  return { message: textOf(message), stack: textOf(stack) };
}

export function parseAsk(json: string): Ask {
  const { kind, path, url, method, headers, redirect, body } = fieldsOf(json);
  if (oneOf(kind, ["read", "fetch"]) === "read") return { kind: "read", path: textOf(path) };
  return {
    kind: "fetch",
    url: textOf(url),
    method: textOf(method),
    headers: listOf(headers).map(listOf).map(([name, value]) => [textOf(name), textOf(value)]),
    redirect: oneOf(redirect, ["follow", "manual", "error"]),
    body: body === undefined ? undefined : textOf(body),
  };
}

function fieldsOf(json: string): Record<string, unknown> {
  return Object(wellFormed(() => JSON.parse(json)));
}

function wellFormed(parse: () => unknown): unknown {
  try {
    return parse();
  } catch {
    throw new MalformedMessage();
  }
}

function textOf(value: unknown): string {
  if (typeof value !== "string") throw new MalformedMessage();
  return value;
}

function listOf(value: unknown): unknown[] {
  if (!Array.isArray(value)) throw new MalformedMessage();
  return value;
}

function oneOf<const T>(value: unknown, choices: T[]): T {
  if (!choices.includes(value as T)) throw new MalformedMessage();
  return value as T;
}
