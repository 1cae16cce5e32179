// Keeps a build that is older than its sources from being checked in their place.

import { existsSync, readdirSync, statSync } from "node:fs";
import { join, relative } from "node:path";

import { findCompiler, needsCompiling } from "./compiler.js";
import { isInstalled, sourceOf } from "./resolve.js";

/** The `code` of the error for an old build whose sources cannot be loaded. */
export const OLD_BUILD = "OLD_BUILD";

/** The folder of a package, and then the name of its build's folder. */
const IN_A_BUILD = /^(.*)[\\/](dist|build|lib|out)[\\/]/;
const CODE = /\.([cm]?[jt]sx?|json)$/;
const NOT_BUILT = /\.(d|test|spec|stories)\.\w+$|__tests__/;

/**
 * The file itself, or its source if its package has been changed since it was built.
 * @param {string} file
 * @param {(file: string) => void} noteFile Is told of each source, since to change one changes the answer.
 */
export function newestVersionOf(file, noteFile) {
  const [, folder, build] = IN_A_BUILD.exec(file) ?? [];
  if (!folder || isInstalled(file) || !existsSync(file)) return file;
  if (!existsSync(join(folder, "package.json")) || !existsSync(join(folder, "src"))) return file;
  const source = sourceOf(file);
  // A `lib` that has no counterpart in `src` is written by hand.
  if (!source && build === "lib") return file;

  const sources = codeIn(join(folder, "src"));
  for (const it of sources) noteFile(it);
  const builtAt = codeIn(join(folder, build)).reduce((newest, it) => Math.max(newest, changedAt(it)), 0);
  const changed = sources.find((it) => changedAt(it) > builtAt);
  if (!changed) return file;
  if (source && (!needsCompiling(source) || findCompiler(source))) return source;
  const message = `${relative(".", file)} is older than ${relative(".", changed)}`;
  throw Object.assign(new Error(message), { code: OLD_BUILD, stack: message });
}

/**
 * Whether two files lie in the same build, which has then been judged by the first.
 * @param {string} one
 * @param {string} other
 */
export function areInOneBuild(one, other) {
  return IN_A_BUILD.exec(one)?.[0] === IN_A_BUILD.exec(other)?.[0];
}

/** @param {string} folder */
function codeIn(folder) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.filter((name) => CODE.test(name) && !NOT_BUILT.test(name)).map((name) => join(folder, name));
}

/**
 * A link that leads nowhere, such as an editor's lock, has never been changed.
 * @param {string} file
 */
function changedAt(file) {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
