// What this user has agreed to. It is kept outside the project, since a project's files may all be a stranger's.
import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { InputError } from "../../ontology/input_error.ts";
import { isFile } from "../paths.ts";
import { JsonFile } from "./json_file.ts";
import type { LockEntry } from "./lock_file.ts";
import { anchored, covers, type Permissions, readPermissions } from "./permissions.ts";

/** Consent is given to one plugin's content, or to one linked folder, in one project. */
interface Consent {
  code: string;
  permissions: Permissions;
}

type Subject = Pick<LockEntry, "source" | "hash" | "permissions">;

/** The folder that holds this user's consents for a project. */
export function consentFolder(project: string): string {
  const settings = Deno.env.get("XDG_CONFIG_HOME") || Deno.env.get("APPDATA") || join(homedir(), ".config");
  const home = Deno.env.get("INCARNA_HOME") || join(settings, "incarna");
  return resolve(home, "consents", createHash("sha256").update(project).digest("hex"));
}

export function consentFile(project: string, name: string): string {
  return join(consentFolder(project), `${name}.json`);
}

export function consentText(project: string, subject: Subject): string {
  return `${JSON.stringify({ project, ...consentTo(project, subject) }, null, 2)}\n`;
}

/** The permissions that this user agreed to for exactly this code, if they have. */
export function agreedPermissions(project: string, name: string, subject: Subject): Permissions | undefined {
  const path = consentFile(project, name);
  if (!isFile(path)) return undefined;
  try {
    const file = new JsonFile(Deno.readFileSync(path), path);
    return file.value(["code"]) === consentTo(project, subject).code
      ? readPermissions(file, ["permissions"])
      : undefined;
  } catch (error) {
    // A damaged record is no consent, and agreeing again replaces it.
    if (!(error instanceof InputError)) throw error;
  }
}

export function hasConsent(project: string, name: string, subject: Subject): boolean {
  const agreed = agreedPermissions(project, name, subject);
  return agreed !== undefined && covers(agreed, anchored(subject.permissions, project));
}

function consentTo(project: string, { source, hash, permissions }: Subject): Consent {
  return { code: hash ?? resolve(project, source), permissions: anchored(permissions, project) };
}
