#!/usr/bin/env node
// Runs the binary with the same arguments, streams and signals, and ends as it does.

const { spawn } = require("node:child_process");
const { binaryPath } = require("./binary.js");

const COULD_NOT_RUN = 2;

/** @param {unknown} error */
function giveUp(error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(COULD_NOT_RUN);
}

try {
  const child = spawn(binaryPath(), process.argv.slice(2), { stdio: "inherit" });
  // On Windows the console tells the child itself, and `kill` would end it before it has cleaned up.
  const passOn = (/** @type {NodeJS.Signals} */ signal) => process.platform === "win32" || child.kill(signal);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, passOn);
  child.on("error", giveUp);
  child.on("exit", (status, signal) => {
    if (!signal) process.exit(status);
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
} catch (error) {
  giveUp(error);
}
