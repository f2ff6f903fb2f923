import { basename, extname } from "node:path";
import type { Loader, OnLoadResult, Plugin } from "esbuild";
import { decodeText } from "../../ontology/decode_text.ts";
import { InputError } from "../../ontology/input_error.ts";
import { readBounded } from "./manifest.ts";
import { ASYNC_HOOKS, EMPTY_MODULE, type Resolver, SOURCE_FILE } from "./resolver.ts";

/** esbuild calls a module "namespace:path" in messages and source maps. */
export const NAMESPACE = "script";
export const ROOT_MODULE = "incarna:root";

/** The bundle's one parameter, through which the worker hands over what the bundle cannot import. */
export const BRIDGE = "__incarnaBridge";

const LOADERS_BY_TYPE = new Map<string, Loader>([["json", "json"], ["text", "text"], ["bytes", "binary"]]);

const BUILT_IN = new Map([
  [ASYNC_HOOKS, `export const { AsyncLocalStorage, AsyncResource } = ${BRIDGE}.asyncHooks;`],
  [EMPTY_MODULE, "module.exports = {};"],
]);

/**
 * Supplies every module of a build, starting from `root`, whose imports are real paths. Outside its "file" namespace
 * and without a `resolveDir`, esbuild reads nothing itself: no tsconfig, package.json, source map or glob.
 */
export function confinedModules(root: string, resolver: Resolver): Plugin {
  return {
    name: "confined-modules",
    setup(build) {
      build.onResolve({ filter: /^/ }, ({ path, importer, kind }) => {
        if (kind === "entry-point" || importer === ROOT_MODULE) return { path, namespace: NAMESPACE };
        try {
          const style = kind === "require-call" ? "require" : "import";
          return { path: resolver.resolve(importer, path, style), namespace: NAMESPACE };
        } catch (error) {
          return { errors: [{ text: `Cannot import "${path}": ${(error as Error).message}` }] };
        }
      });
      build.onLoad({ filter: /^/ }, ({ path, with: attributes }) => {
        const builtIn = path === ROOT_MODULE ? root : BUILT_IN.get(path);
        if (builtIn !== undefined) return { contents: builtIn, loader: "js" };
        try {
          return load(path, attributes.type);
        } catch (error) {
          return { errors: [{ text: (error as Error).message }] };
        }
      });
    },
  };
}

function load(path: string, type: string | undefined): OnLoadResult {
  const loader = LOADERS_BY_TYPE.get(type ?? "") ?? loaderByName(path);
  const bytes = readBounded(path);
  return { contents: loader === "binary" ? bytes : decodeText(bytes), loader };
}

function loaderByName(path: string): Loader {
  if (SOURCE_FILE.test(path)) return /ts$/i.test(path) ? "ts" : "js";
  if (extname(path) === ".json") return "json";
  throw new InputError(`${basename(path)} is not a script. Import it with { type: "text" } or { type: "bytes" }`);
}
