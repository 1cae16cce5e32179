// What passes through the npm launcher, and how long it takes. Run in a project that has it installed.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";

const LAUNCHER = "node_modules/.bin/auic";
const BINARY = `node_modules/auic-${process.platform}-${process.arch}/auic`;

for (const [status, ...rest] of [[0, "chat.aui", "--filter", "an answer"], [1, "chat.aui"], [2, "lost.aui"]]) {
  assert.equal(spawnSync(LAUNCHER, ["check", ...rest]).status, status);
}
assert.match(String(spawnSync(LAUNCHER, ["check", "-"], { input: "{" }).stdout), /stdin/);

// A terminal sends its signal to the whole group, so the binary gets it twice.
for (const [signal, sign] of [["SIGINT", 1], ["SIGTERM", 1], ["SIGHUP", 1], ["SIGINT", -1]]) {
  const child = spawn(LAUNCHER, ["serve", "chat.aui#1", "--port", "0"], { detached: true });
  const [url] = await once(child.stdout, "data");
  process.kill(sign * child.pid, signal);
  assert.deepEqual(await once(child, "exit"), [0, null], signal);
  await assert.rejects(fetch(String(url).trim()));
}

// For the log: timings on a shared machine decide nothing.
const commands = [[LAUNCHER, "--version"], [BINARY, "--version"], ["node", "-e", "0"]];
const times = commands.map(() => []);
for (let round = 0; round < 41; round++) {
  for (const [index, [program, ...rest]] of commands.entries()) {
    const start = performance.now();
    spawnSync(program, rest);
    times[index].push(performance.now() - start);
  }
}
const [launched, bare, node] = times.map((all) => all.sort((a, b) => a - b)[20]);
console.log(`The launcher adds ${(launched - bare).toFixed(1)} ms, which is ${((launched - bare) / node).toFixed(2)} times \`node -e 0\`.`);
