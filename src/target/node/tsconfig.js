// What the project's `tsconfig.json` files say about a source file.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";

import { BROKEN_CONFIG, isFile } from "./resolve.js";

/**
 * One file, with all that it extends. Its paths are absolute.
 * @typedef {object} Config
 * @property {Record<string, unknown>} options Its `compilerOptions`.
 * @property {string} [baseUrl]
 * @property {{patterns: Record<string, string[]>, folder: string}} [paths] With the folder that declares them.
 * @property {string[]} references
 */

/**
 * @typedef {object} ConfigFile
 * @property {string | string[]} [extends]
 * @property {{baseUrl?: string, paths?: Record<string, string[]>}} [compilerOptions]
 * @property {{path: string}[]} [references]
 */

const NAMES = ["tsconfig.json", "jsconfig.json"];
const STRING = String.raw`("(?:[^"\\]|\\.)*")`;
const STRING_OR_COMMENT = new RegExp(String.raw`${STRING}|//[^\n]*|/\*[^]*?\*/`, "g");
const STRING_OR_LAST_COMMA = new RegExp(String.raw`${STRING}|,(?=\s*[\]}])`, "g");

/** Reads each file once. */
export class Configs {
  /** @type {Map<string, Config[]>} */
  #byFolder = new Map();
  #noteFile;

  /** @param {(file: string) => void} noteFile Is told of each file that is read. */
  constructor(noteFile) {
    this.#noteFile = noteFile;
  }

  /**
   * The nearest comes first. The target's own come last, since its bundler applies them to every package.
   * @param {string} file
   */
  of(file) {
    return [...new Set([...this.#inAndAbove(dirname(file)), ...this.#inAndAbove(process.cwd())])];
  }

  /**
   * @param {string} folder
   * @returns {Config[]}
   */
  #inAndAbove(folder) {
    let configs = this.#byFolder.get(folder);
    if (!configs) {
      const parent = dirname(folder);
      configs = [...this.#inFolder(folder), ...(parent === folder ? [] : this.#inAndAbove(parent))];
      this.#byFolder.set(folder, configs);
    }
    return configs;
  }

  /**
   * The settings are often in a `tsconfig.app.json` beside it, to which the usual file only refers.
   * @param {string} folder
   */
  #inFolder(folder) {
    const file = NAMES.map((name) => join(folder, name)).find(isFile);
    if (!file) return [];
    const config = this.#read(file, []);
    const beside = config.references.filter((other) => dirname(other) === folder && isFile(other));
    return [config, ...beside.map((other) => this.#read(other, []))];
  }

  /**
   * @param {string} file
   * @param {string[]} heirs The files that extend it, so that a cycle ends.
   * @returns {Config}
   */
  #read(file, heirs) {
    this.#noteFile(file);
    const folder = dirname(file);
    const { extends: bases = [], compilerOptions = {}, references = [] } = parse(file);
    /** @type {Config} */
    let config = { options: {}, references: [] };
    for (const name of [bases].flat()) {
      const baseFile = findBase(name, file);
      if (!baseFile || heirs.includes(baseFile)) continue;
      const base = this.#read(baseFile, [...heirs, file]);
      config = { ...config, ...base, options: { ...config.options, ...base.options } };
    }
    Object.assign(config.options, compilerOptions);
    if (compilerOptions.baseUrl !== undefined) config.baseUrl = resolve(folder, compilerOptions.baseUrl);
    if (compilerOptions.paths) config.paths = { patterns: compilerOptions.paths, folder };
    config.references = references.map(({ path }) => resolve(folder, path));
    return config;
  }
}

/**
 * Where a config's `paths` send a name. An exact pattern wins, and then the longest start before the `*`.
 * @param {Config} config
 * @param {string} name
 * @returns {string[]}
 */
export function pathsFor({ paths, baseUrl }, name) {
  if (!paths) return [];
  let best = { length: -1, targets: /** @type {string[]} */ ([]) };
  for (const [pattern, targets] of Object.entries(paths.patterns)) {
    const [start, end] = pattern.split("*");
    if (pattern === name) {
      best = { length: Infinity, targets };
    } else if (end !== undefined && start.length > best.length && name.startsWith(start) && name.endsWith(end)) {
      const middle = name.slice(start.length, name.length - end.length);
      best = { length: start.length, targets: targets.map((target) => target.split("*").join(middle)) };
    }
  }
  return best.targets.map((target) => resolve(baseUrl ?? paths.folder, target));
}

/**
 * It is JSON with comments and trailing commas.
 * @param {string} file
 * @returns {ConfigFile}
 */
function parse(file) {
  const text = readFileSync(file, "utf8").replace(STRING_OR_COMMENT, "$1").replace(STRING_OR_LAST_COMMA, "$1");
  try {
    return JSON.parse(text.trim() || "{}") ?? {};
  } catch (error) {
    throw Object.assign(new Error(`${file} is not JSON: ${Object(error).message}`), { code: BROKEN_CONFIG });
  }
}

/**
 * The file that `extends` names: a path, or a package.
 * @param {string} name
 * @param {string} heir
 */
function findBase(name, heir) {
  const require = createRequire(heir);
  for (const candidate of [name, `${name}.json`, `${name}/tsconfig.json`]) {
    try {
      const file = require.resolve(candidate);
      if (file.endsWith(".json")) return file;
    } catch {
      // The next may exist. One that is not installed is passed over, since a build needs none.
    }
  }
  return undefined;
}
