import { dirname, isAbsolute, join } from "node:path";
import { readManifest } from "../../imports/manifest.ts";
import { realPath, shownPath } from "../../paths.ts";
import { type Content, ContentBuilder } from "../content.ts";

/** An author's working folder. As with npm, its node_modules go along only if package.json bundles them. */
export function workingContent(folder: string, place: string): Content {
  const { bundleDependencies, bundledDependencies } = readManifest(folder, "package.json");
  return folderContent(folder, place, (bundleDependencies ?? bundledDependencies) ? undefined : "node_modules");
}

/** @param folder A real path. */
export function folderContent(folder: string, place: string, skipped?: string): Content {
  const builder = new ContentBuilder(place);
  const walk = (parent: string): void => {
    for (const { name } of Deno.readDirSync(parent)) {
      const full = join(parent, name);
      const path = shownPath(folder, full);
      const { isFile, isDirectory, isSymlink, size } = Deno.lstatSync(full);
      if (path === skipped || !builder.admits(path, isFile ? size : 0)) continue;
      if (isDirectory) walk(full);
      else if (isFile) builder.addFile(path, Deno.readFileSync(full));
      else if (isSymlink) builder.addLink(path, targetOf(full));
      else builder.refuse(`"${path}" is neither a file nor a folder.`);
    }
  };
  walk(folder);
  return builder.finish();
}

function targetOf(link: string): string {
  const target = Deno.readLinkSync(link);
  return shownPath(dirname(link), isAbsolute(target) ? realPath(target) ?? target : join(dirname(link), target));
}
