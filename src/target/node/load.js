// Loads one of the user's packages, and says what to do if that fails.

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";

import { OLD_BUILD } from "./builds.js";
import { shortPath } from "./describe.js";
import { Refusal, memberOf, stackOf } from "./errors.js";

const MISSING_PACKAGE = /^Cannot find (?:package|module) '([^'./][^']*)'/;
/** To Node, a bundler's path alias looks like a package. Installing it would not help. */
const PATH_ALIAS = /^(@\/|~|#)/;

/**
 * What a package exports, be it an ES module or CommonJS. Only the presence of `needs` is checked:
 * the rest of the type is taken on trust, and a package that breaks it fails with its own stack.
 * @template Exported
 * @param {string} name
 * @param {string | undefined} file Where the name was resolved to, if anywhere.
 * @param {(keyof Exported & string)[]} needs
 * @returns {Promise<Exported>}
 */
export async function importPackage(name, file, needs) {
  if (!file) throw notInstalled(name);
  if (!existsSync(file)) throw new Refusal(`\`${name}\` has no ${shortPath(file)}`, "Build the package first.");
  let module;
  try {
    module = await import(pathToFileURL(file).href);
  } catch (error) {
    throw cannotImport(name, file, error);
  }
  /** @type {Exported} */
  const exported = { ...module.default, ...module };
  const lacking = needs.find((need) => !exported[need]);
  if (lacking) throw new Refusal(`\`${name}\` does not export \`${lacking}\``);
  return exported;
}

/**
 * What `require(name)` gives in the first of `parents` that has it.
 * @template Exported
 * @param {string} name
 * @param {string[]} parents
 * @returns {Exported}
 */
export function requirePackage(name, parents) {
  for (const parent of parents) {
    const require = createRequire(parent);
    try {
      require.resolve(name);
    } catch {
      continue;
    }
    return require(name);
  }
  throw notInstalled(name.split("/")[0]);
}

/** @param {string} name */
export function notInstalled(name) {
  if (name.startsWith(".")) return new Refusal(`\`${name}\` does not exist`, `The path starts at ${process.cwd()}.`);
  return new Refusal(`\`${name}\` is not installed`, `In ${process.cwd()}, run: ${installCommand()} -D ${name}`);
}

function installCommand() {
  if (existsSync("pnpm-lock.yaml")) return "pnpm add";
  if (existsSync("yarn.lock")) return "yarn add";
  return "npm install";
}

/**
 * @param {string} name
 * @param {string} file
 * @param {unknown} error
 */
function cannotImport(name, file, error) {
  const missing = MISSING_PACKAGE.exec(String(memberOf(error, "message")))?.[1];
  if (missing && !PATH_ALIAS.test(missing)) return notInstalled(missing.split("/", missing.startsWith("@") ? 2 : 1).join("/"));
  // For a syntax error, the stack is the compiler's own.
  const cause = memberOf(error, "errors") ? stripVTControlCharacters(String(memberOf(error, "message"))) : stackOf(error);
  return new Refusal(`\`${name}\` cannot be loaded from ${shortPath(file)}: ${cause}`, adviceOn(error));
}

/** @param {unknown} error */
function adviceOn(error) {
  switch (memberOf(error, "code")) {
    case "ERR_UNKNOWN_FILE_EXTENSION":
    case "ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX":
      return `TypeScript and JSX need tsx, esbuild or Vite. In ${process.cwd()}, run: ${installCommand()} -D tsx`;
    case OLD_BUILD:
      return "Build the package again. With tsx, esbuild or Vite installed, auic loads src/a.ts in place of an old dist/a.js.";
    case "ERR_MODULE_NOT_FOUND":
    case "ERR_PACKAGE_IMPORT_NOT_DEFINED":
      return "Check the import. auic takes path aliases from `paths` in tsconfig.json, and from the target's `aliases` in auic.toml.";
    default:
      return "Fix the error in the package. auic runs no bundler's plugins, so code that needs one must be built first.";
  }
}
