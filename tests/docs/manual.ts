import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "../support/cli.ts";

export const PAGES = [
  "README.md",
  ...readdirSync(join(CHECKOUT, "docs")).filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`),
].map((name) => ({ name, text: readFileSync(join(CHECKOUT, name), "utf8") }));

/** The code blocks of one language, each with a name that tells its page and line. */
export function blocks(language: string) {
  return PAGES.flatMap(({ name, text }) =>
    [...text.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms"))].map(({ 1: code, index }) => ({
      name: `${name.replace(/\W/g, "_")}_${text.slice(0, index).split("\n").length}`,
      code,
    }))
  );
}
