// Module hooks that serve our own modules from memory, at URLs such as `auic:/main.js`.

/** @import { InitializeHook, LoadHook, ResolveHook } from "node:module" */

/**
 * @typedef {object} Embedded
 * @property {Record<string, string>} sources The text of each module, by its URL.
 * @property {string} startUrl The URL of `start.js`, which Node places in the working folder.
 */

const ROOT = "auic:/";

/** @type {Embedded} */
let embedded;

/** @type {InitializeHook<Embedded>} */
export const initialize = (data) => {
  embedded = data;
};

/** @type {ResolveHook} */
export const resolve = (specifier, context, next) => {
  const isFromUs = context.parentURL === embedded.startUrl || context.parentURL?.startsWith(ROOT);
  if (!isFromUs) return next(specifier, context);
  if (specifier.startsWith("./")) return { url: new URL(specifier, ROOT).href, shortCircuit: true };
  // Packages are looked for from the working folder, as they are for the user's code.
  return next(specifier, { ...context, parentURL: embedded.startUrl });
};

/** @type {LoadHook} */
export const load = (url, context, next) => {
  if (!url.startsWith(ROOT)) return next(url, context);
  return { format: "module", source: embedded.sources[url], shortCircuit: true };
};
