// Sets the hooks of `sources.js` to work, and follows what the user's code imports through them.

import { createRequire, register } from "node:module";
import { sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MessageChannel, receiveMessageOnPort } from "node:worker_threads";

import { HERE, isInstalled } from "./resolve.js";

/** @import { MessagePort } from "node:worker_threads" */

/**
 * Has the paths that the hooks have noted.
 * @type {MessagePort | undefined}
 */
let notedFiles;
/**
 * The packages whose files are followed even in `node_modules`.
 * @type {string[]}
 */
let followedPackages = [];
/** @type {Set<string>} */
const seenFiles = new Set();

/** How many hook calls have begun, and how many have ended. */
const steps = new Int32Array(new SharedArrayBuffer(8));
/** How many had begun when no import was last under way. */
let settledSteps = 0;

/**
 * Takes effect for all that is imported from now on.
 * @param {Record<string, string>} aliases
 * @param {string[]} packageNames
 */
export function allowSources(aliases, packageNames) {
  const { port1, port2 } = new MessageChannel();
  notedFiles = port1;
  followedPackages = packageNames;
  process.setSourceMapsEnabled(true);
  register("./sources.js", import.meta.url, { data: { aliases, port: port2, steps }, transferList: [port2] });
}

/** The user's files that have been loaded or looked for since this was last asked. */
export function takeNewFiles() {
  const files = Object.keys(createRequire(HERE).cache);
  for (let noted; (noted = notedFiles && receiveMessageOnPort(notedFiles)); ) files.push(noted.message);
  const fresh = [...new Set(files.filter((file) => !seenFiles.has(file)))];
  for (const file of fresh) seenFiles.add(file);
  return fresh.filter((file) => !isInstalled(file) || followedPackages.some((name) => isInPackage(file, name)));
}

/** Waits until each `import()` that has been called is through. Tells whether there was any. */
export async function awaitImports() {
  if (stepsBegun() === settledSteps) return false;
  // Between two steps of one import no hook is at work, so the count must also stand still for a moment.
  let isAtRest;
  do {
    settledSteps = Atomics.load(steps, 1);
    isAtRest = stepsBegun() === settledSteps;
    await sleep(2);
  } while (!isAtRest || stepsBegun() !== settledSteps);
  return true;
}

/** The hooks take requests in order. Once this one is answered, they have seen all that came before it. */
function stepsBegun() {
  import.meta.resolve("./imports.js");
  return Atomics.load(steps, 0);
}

/**
 * @param {string} file
 * @param {string} name
 */
function isInPackage(file, name) {
  return file.replaceAll(sep, "/").includes(`/node_modules/${name}/`);
}
