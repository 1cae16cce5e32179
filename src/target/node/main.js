// Serves the adapter protocol on stdio. `docs/adapter-protocol.md` describes it.

import { Console } from "node:console";
import { createInterface } from "node:readline";
import { Worker } from "node:worker_threads";

import { Adapter } from "./adapter.js";
import { listenToReact, needsRestart } from "./complaints.js";
import { catchStrayErrors, describeError, throwStrayError } from "./errors.js";
import { installClock } from "./timers.js";

/** @import { Request } from "./types.js" */

const writeReply = reserveStdout();
endWithParent();
catchStrayErrors();
listenToReact();
installClock();

/** @type {Adapter | undefined} */
let adapter;

for await (const line of createInterface({ input: process.stdin })) {
  // The first line break ends whatever was written to the descriptor behind our back.
  writeReply(`\n${await answer(JSON.parse(line))}\n`);
}
process.exit();

/**
 * The reply to a request, as JSON. Whatever goes wrong is a reply too.
 * @param {Request} request
 */
async function answer(request) {
  try {
    const result = await perform(request);
    throwStrayError();
    return JSON.stringify({ reply: request.id, ...result, restart: needsRestart() || undefined });
  } catch (error) {
    return JSON.stringify({ reply: request.id, ...describeError(error) });
  }
}

/**
 * @param {Request} request
 * @returns {Promise<object>}
 */
async function perform(request) {
  if (request.op === "hello") {
    adapter = await Adapter.start(request.options);
    return { protocol: 1, can: adapter.abilities(), loaded: adapter.loaded() };
  }
  if (!adapter) throw new Error("the first request must be `hello`");
  switch (request.op) {
    case "replay":
      return adapter.replay(request);
    case "feed":
      return adapter.feed(request);
    case "render":
      return adapter.render(request);
    case "click":
      return adapter.click(request);
    case "client":
      return adapter.client(request);
    case "drive":
      return adapter.drive(request);
    case "validate":
      return adapter.validate(request);
    case "facts":
      return adapter.facts(request);
    case "fixtures":
      return adapter.fixtures();
  }
}

/** Sends all that the user's code prints to stderr, and gives the only way left to write to stdout. */
function reserveStdout() {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  globalThis.console = new Console(process.stderr);
  return write;
}

/** If auic is killed while the user's code spins, only another thread can notice. */
function endWithParent() {
  const watchdog = `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, "SIGKILL"), 500)`;
  new Worker(watchdog, { eval: true, execArgv: [] }).unref();
}
