// Styles and images are for a bundler, and have no bearing on the contract. Each loads as an empty component.

import { createRequire, register } from "node:module";

import { HERE } from "./resolve.js";

/** @import { LoadHook } from "node:module" */

const ENDINGS = [".css", ".scss", ".less", ".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".woff", ".woff2"];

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
  if (!ENDINGS.some((ending) => url.endsWith(ending))) return next(url, context);
  return { format: "module", source: "export default () => null", shortCircuit: true };
};
