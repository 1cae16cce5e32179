// Finds the file that a package's name stands for.

import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/**
 * The `exports` of a `package.json`: a file, or a choice of them by subpath or condition.
 * @typedef {string | null | undefined | {[key: string]: Exports}} Exports
 */

/** Node looks for packages from a file, which need not exist. This one stands for the working folder. */
export const HERE = join(process.cwd(), "auic-adapter.js");

/** The `code` of the error for a tsconfig that cannot be read. A class would not pass between threads. */
export const BROKEN_CONFIG = "BROKEN_CONFIG";

/** What a bundler tries after a path that has no ending. */
const ENDINGS = [".ts", ".tsx", ".mts", ".js", ".jsx", ".mjs", ".json"];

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
  } catch (error) {
    // A name that is not found here may still be visible from one of the others.
    if (Object(error).code === BROKEN_CONFIG) throw error;
  }
  const file = locate(name, [HERE, ...others]);
  try {
    // The hooks may put a source in the place of its build.
    return file && fileURLToPath(import.meta.resolve(pathToFileURL(file).href));
  } catch {
    // To import it will say what is wrong.
    return file;
  }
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
    const path = join(process.cwd(), name);
    return isFile(join(path, "package.json")) ? entryOf(path) : fileFor(path);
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
 * The main file of the package in a folder, or its source if it has not been built.
 * @param {string} folder
 */
function entryOf(folder) {
  /** @type {{exports?: Exports, main?: string}} */
  const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  /** @type {Exports} */
  let entry = manifest.exports ?? manifest.main;
  while (entry && typeof entry !== "string") entry = entry["."] ?? entry.import ?? entry.node ?? entry.default;
  const file = join(realpathSync(folder), entry ?? "index.js");
  return fileFor(file) ?? sourceOf(file) ?? file;
}

/**
 * The file that a bundler takes a path for.
 * @param {string} path
 */
export function fileFor(path) {
  return spellingsOf(path).find(isFile);
}

/**
 * The files that a path may stand for. In TypeScript, `a.js` names the output of `a.ts`.
 * @param {string} path
 */
export function spellingsOf(path) {
  const stems = [path.replace(/\.(m?js|jsx)$/, ""), join(path, "index")];
  return [path, ...stems.flatMap((stem) => ENDINGS.map((ending) => stem + ending))];
}

/**
 * The source of a file that has not been built: `src/a.ts` for `dist/a.js`, even if an old `src/a.js` lies beside it.
 * @param {string} file
 */
export function sourceOf(file) {
  const inSources = file.replace(/^(.*[\\/])(?:dist|build|lib|out)([\\/])/, "$1src$2");
  return fileFor(inSources.replace(/\.m?js$/, "")) ?? fileFor(inSources);
}

/** @param {string} path */
export function isFile(path) {
  return existsSync(path) && statSync(path).isFile();
}

/**
 * Whether a file belongs to an installed package, and not to the project.
 * @param {string} file
 */
export function isInstalled(file) {
  return file.includes(`${sep}node_modules${sep}`);
}
