// Finds the file that a package's name stands for.

import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/**
 * The `exports` of a `package.json`: a file, or a choice of them by subpath or condition.
 * @typedef {string | null | undefined | {[key: string]: Exports}} Exports
 */

/** Node looks for packages from a file, which need not exist. This one stands for the working folder. */
export const HERE = join(process.cwd(), "auic-adapter.js");

/**
 * The file that `import name` loads in the working folder, or else in one of the other files.
 * A name that starts with a dot is itself a file.
 * @param {string} name
 * @param {string[]} [others]
 * @returns {string | undefined}
 */
export function resolve(name, others = []) {
  try {
    if (!name.startsWith(".")) return fileURLToPath(import.meta.resolve(name));
  } catch {
    // It may still be visible from one of the others.
  }
  return locate(name, [HERE, ...others]);
}

/**
 * The file that `import name` would load in the first of `parents` that has it. Node itself
 * resolves our imports only from the working folder, and under pnpm some packages are out of its sight.
 * @param {string} name
 * @param {string[]} parents
 * @returns {string | undefined}
 */
export function locate(name, parents) {
  if (name.startsWith(".")) {
    const file = join(process.cwd(), name);
    return existsSync(file) ? file : undefined;
  }
  for (const parent of parents) {
    for (const modules of createRequire(parent).resolve.paths(name) ?? []) {
      const folder = join(modules, name);
      if (existsSync(join(folder, "package.json"))) return entryOf(folder);
    }
  }
  return undefined;
}

/**
 * The main file of the package in a folder.
 * @param {string} folder
 */
function entryOf(folder) {
  /** @type {{exports?: Exports, main?: string}} */
  const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  /** @type {Exports} */
  let entry = manifest.exports ?? manifest.main;
  while (entry && typeof entry !== "string") entry = entry["."] ?? entry.import ?? entry.node ?? entry.default;
  return join(realpathSync(folder), entry ?? "index.js");
}
