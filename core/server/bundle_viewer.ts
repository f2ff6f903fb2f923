import { fileURLToPath } from "node:url";
import { build, type Plugin } from "esbuild";

export interface ViewerFiles {
  script: string;
  styles: string;
}

const WEB = new URL("../../web/", import.meta.url);

/** With no node_modules folder, only Deno knows where a package is. */
const denoPackages: Plugin = {
  name: "deno-packages",
  setup(bundler) {
    bundler.onResolve({ filter: /^[@a-z]/ }, async ({ path, kind }) => {
      return kind === "entry-point" ? undefined : { path: await packageFile(path) };
    });
  },
};

async function packageFile(specifier: string): Promise<string> {
  // A program that embeds Incarna under a lock file of its own has only the packages that it has imported.
  if (!import.meta.resolve(specifier).startsWith("file:")) await import(specifier);
  return fileURLToPath(import.meta.resolve(specifier));
}

/** Turns web/ and its libraries into one script and one style sheet. */
export async function bundleViewer(): Promise<ViewerFiles> {
  const { outputFiles } = await build({
    entryPoints: ["main.tsx", "styles/main.css"].map((path) => fileURLToPath(new URL(path, WEB))),
    outdir: "viewer",
    bundle: true,
    write: false,
    minify: true,
    format: "iife",
    target: "es2022",
    jsx: "automatic",
    jsxImportSource: "preact",
    tsconfigRaw: {},
    logLevel: "silent",
    plugins: [denoPackages],
  });
  const output = (ending: string): string => outputFiles.find(({ path }) => path.endsWith(ending))!.text;
  return { script: output(".js"), styles: output(".css") };
}
