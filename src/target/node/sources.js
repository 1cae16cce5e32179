// Module hooks that load code as it is written for a bundler: TypeScript, JSX, aliases and short paths.
// They run on Node's thread for hooks. `imports.js` is their other end.

import { readFile } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { dirname, extname, isAbsolute, join, resolve as resolvePath } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

import { areInOneBuild, newestVersionOf } from "./builds.js";
import { findCompiler, needsCompiling } from "./compiler.js";
import { HERE, fileFor, isInstalled, locate, sourceOf, spellingsOf } from "./resolve.js";
import { Configs, pathsFor } from "./tsconfig.js";

/** @import { InitializeHook, LoadHook, ResolveHook } from "node:module" */
/** @import { MessagePort } from "node:worker_threads" */

/**
 * @typedef {object} Setup
 * @property {Record<string, string>} aliases From `auic.toml`: a name, and its file or folder.
 * @property {MessagePort} port Takes the path of each file that bears on the run.
 * @property {Int32Array} steps Shared. Counts the hook calls that have begun, and then those that have ended.
 */

/** @type {Setup} */
let setup;
/** @param {string} file */
const noteFile = (file) => setup.port.postMessage(file);
const configs = new Configs(noteFile);

/** @type {InitializeHook<Setup>} */
export const initialize = (data) => {
  setup = data;
};

/** @type {ResolveHook} */
export const resolve = (specifier, context, next) => {
  const isFromFile = context.parentURL?.startsWith("file:");
  if (isBuiltin(specifier) || (!isFromFile && specifier.startsWith("./"))) return next(specifier, context);
  const importer = isFromFile ? fileURLToPath(String(context.parentURL)) : HERE;
  const [name] = specifier.split("?");
  /** @param {string} file */
  const take = (file) => next(pathToFileURL(file).href + specifier.slice(name.length), context);

  const find = async () => {
    const aliased = aliasFor(name, importer);
    // With no compiler, a build that Node can find is of more use than the sources.
    if (aliased && (!needsCompiling(aliased) || findCompiler(aliased))) return take(aliased);
    try {
      return await next(specifier, context);
    } catch (error) {
      const found = aliased ?? lookFurther(name, importer, Object(error).url);
      if (!found) throw error;
      return take(found);
    }
  };

  return counted(async () => {
    const resolved = await find();
    if (!resolved.url.startsWith("file:")) return resolved;
    const file = fileURLToPath(resolved.url);
    const newest = areInOneBuild(importer, file) ? file : newestVersionOf(file, noteFile);
    return newest === file ? resolved : take(newest);
  });
};

/** @type {LoadHook} */
export const load = (url, context, next) => {
  if (!url.startsWith("file:")) return next(url, context);
  const file = fileURLToPath(url);
  noteFile(file);
  return counted(async () => {
    const compile = needsCompiling(file) && findCompiler(file);
    if (compile) {
      const options = Object.assign({}, ...configs.of(file).map((config) => config.options).reverse());
      return asModule(await compile(await readFile(file, "utf8"), file, options));
    }
    if (extname(file) === ".json" && !context.importAttributes?.type) {
      return asModule(moduleOfJson(await readFile(file, "utf8")));
    }
    return next(url, context);
  });
};

/**
 * The file that `auic.toml` or a tsconfig gives for a name.
 * @param {string} name
 * @param {string} importer
 */
function aliasFor(name, importer) {
  if (isPath(name) || name.startsWith("file:")) return undefined;
  const longestFirst = Object.keys(setup.aliases).sort((one, other) => other.length - one.length);
  const alias = longestFirst.find((it) => name === it || name.startsWith(`${it}/`));
  const named = alias && fileFor(resolvePath(setup.aliases[alias] + name.slice(alias.length)));
  if (named) return named;
  if (isInstalled(importer)) return undefined;
  // A path into `node_modules` or to a `.d.ts` is there for the type checker.
  const paths = configs.of(importer).flatMap((config) => pathsFor(config, name));
  return paths.map(fileFor).find((file) => file && !isInstalled(file) && !/\.d\.m?ts$/.test(file));
}

/**
 * The file that a bundler would find where Node finds none.
 * @param {string} name
 * @param {string} importer
 * @param {unknown} missingUrl Where Node looked, if it came so far.
 */
function lookFurther(name, importer, missingUrl) {
  if (isPath(name)) {
    const path = resolvePath(dirname(importer), name);
    const file = fileFor(path);
    // To write the missing file must start a new run.
    if (!file) for (const spelling of spellingsOf(path)) noteFile(spelling);
    return file;
  }
  const missing = String(missingUrl).startsWith("file:") ? fileURLToPath(String(missingUrl)) : locate(name, [importer]);
  if (missing) return fileFor(missing) ?? sourceOf(missing);
  return besideAlias(name, importer) ?? underBaseUrl(name, importer);
}

/**
 * If `a` is an alias for `src/index.ts`, then `a/b` is `src/b.ts`.
 * @param {string} name
 * @param {string} importer
 */
function besideAlias(name, importer) {
  const [, packageName, subpath] = /^(@[^/]+\/[^/]+|[^/@]+)\/(.+)$/.exec(name) ?? [];
  const entry = packageName && aliasFor(packageName, importer);
  return entry ? fileFor(join(dirname(entry), subpath)) : undefined;
}

/**
 * @param {string} name
 * @param {string} importer
 */
function underBaseUrl(name, importer) {
  const baseUrl = configs.of(importer).find((config) => config.baseUrl)?.baseUrl;
  return baseUrl && !isInstalled(importer) ? fileFor(join(baseUrl, name)) : undefined;
}

/** @param {string} name */
function isPath(name) {
  return /^\.\.?(\/|$)/.test(name) || isAbsolute(name);
}

/**
 * The value is the default export, and each of its keys a named one.
 * @param {string} text
 */
function moduleOfJson(text) {
  const value = JSON.parse(text);
  let source = `const value = JSON.parse(${JSON.stringify(text)}); export default value;`;
  const keys = value?.constructor === Object ? Object.keys(value) : [];
  for (const [index, key] of keys.entries()) {
    const quoted = JSON.stringify(key);
    if (key !== "default") source += `const _${index} = value[${quoted}]; export { _${index} as ${quoted} };`;
  }
  return source;
}

/** @param {string} source */
function asModule(source) {
  return { format: "module", source, shortCircuit: true };
}

/**
 * Lets the main thread see that an import is under way.
 * @template Result
 * @param {() => Promise<Result>} step
 */
async function counted(step) {
  Atomics.add(setup.steps, 0, 1);
  try {
    return await step();
  } finally {
    Atomics.add(setup.steps, 1, 1);
  }
}
