// Styles and images are for a bundler, and have no bearing on the contract. Each loads as something empty.

import { readFileSync } from "node:fs";
import { createRequire, register } from "node:module";

import { HERE } from "./resolve.js";

/** @import { LoadHook } from "node:module" */

const ENDINGS = [
  ...[".css", ".scss", ".sass", ".less", ".styl", ".pcss"],
  ...[".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".ico"],
  ...[".woff", ".woff2", ".ttf", ".otf", ".mp3", ".wav", ".ogg", ".mp4", ".webm"],
];

/** Takes effect for all that is imported or required from now on. */
export function skipAssets() {
  register("./assets.js", import.meta.url);
  const { extensions } = createRequire(HERE);
  for (const ending of ENDINGS) {
    extensions[ending] = (module) => {
      module.exports = () => null;
    };
  }
}

/**
 * The module hook that `skipAssets` registers.
 * @type {LoadHook}
 */
export const load = (url, context, next) => {
  const source = url.startsWith("file:") && standInFor(new URL(url));
  return source ? { format: "module", source, shortCircuit: true } : next(url, context);
};

/**
 * The module that takes the place of an asset. The queries are Vite's.
 * @param {URL} url
 */
function standInFor(url) {
  const { pathname, searchParams } = url;
  if (searchParams.has("raw")) return `export default ${JSON.stringify(readFileSync(url, "utf8"))}`;
  if (searchParams.has("inline") || searchParams.has("url")) return 'export default ""';
  if (!ENDINGS.some((ending) => pathname.endsWith(ending))) return undefined;
  // In a CSS module, each class keeps its name.
  if (/\.module\.\w+$/.test(pathname)) return "export default new Proxy({}, { get: (_, name) => String(name) })";
  return "export const ReactComponent = () => null; export default ReactComponent";
}
