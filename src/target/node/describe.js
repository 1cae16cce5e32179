// The lines with which a run begins: what was loaded for each package.

import { readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";

import { isFile } from "./resolve.js";

/**
 * @typedef {object} Found
 * @property {string} role Its key in `packages`.
 * @property {string} name
 * @property {string | undefined} file
 * @property {boolean} [isBroken] It is there, but failed to load.
 */

/** @param {Found} found */
export function describePackage({ role, name, file, isBroken }) {
  const start = role.padEnd("projection".length + 2);
  if (!file) return `${start}${name} is absent, and so unchecked`;
  const manifest = manifestAbove(file);
  // A file that is named by its path goes by the name of the package that it is in.
  const title = [name.startsWith(".") ? manifest.name : name, manifest.version].filter(Boolean).join(" ");
  const from = `from ${shortPath(file)}${isBroken ? ", which fails to load" : ""}`;
  return start + (title ? `${title} ${from}` : from);
}

/**
 * The path from the target's folder, which is the same on every machine.
 * @param {string} file
 */
export function shortPath(file) {
  return relative(process.cwd(), file).replaceAll(sep, "/");
}

/**
 * The nearest `package.json` that has a name. One without only sets the type of a folder's modules.
 * @param {string} path
 * @returns {{name?: string, version?: string}}
 */
function manifestAbove(path) {
  const folder = dirname(path);
  if (folder === path) return {};
  const file = join(folder, "package.json");
  const manifest = isFile(file) ? JSON.parse(readFileSync(file, "utf8").trim()) : {};
  return manifest.name ? manifest : manifestAbove(folder);
}
