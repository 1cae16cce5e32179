// Runs the binary for a test. What the options mean and what passes is decided there.

const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { createInterface } = require("node:readline");
const { text } = require("node:stream/consumers");
const { binaryPath } = require("./binary.js");

/**
 * `{denyWarnings: true, hold: ["a", "b"]}` gives `--deny-warnings=true --hold=a --hold=b`.
 * @param {string} command
 * @param {string | string[]} paths
 * @param {import("./index").CheckOptions | import("./index").ServeOptions} options
 * @param {string[]} fixed
 */
function start(command, paths, { cwd, signal, ...options }, fixed) {
  const flags = Object.entries(options).flatMap(([key, values]) => {
    const flag = `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    return [values ?? []].flat().map((value) => `${flag}=${value}`);
  });
  const child = spawn(binaryPath(), [command, ...fixed, ...flags, "--", ...[paths].flat()], { cwd, signal, stdio: ["ignore", "pipe", "pipe"] });
  const stop = () => child.kill();
  process.once("exit", stop);
  const ended = Promise.all([once(child, "close"), text(child.stderr)]).finally(() => process.off("exit", stop));
  return { child, ended };
}

/** @type {typeof import("./index").check} */
exports.check = async function (paths = [], options = {}) {
  const { child, ended } = start("check", paths, options, ["--format=json"]);
  const [[[status], stderr], stdout] = await Promise.all([ended, text(child.stdout)]);
  if (status !== 0 && status !== 1) throw new Error(`auic could not check:\n${stderr}`);
  return JSON.parse(stdout);
};

/** @type {typeof import("./index").serve} */
exports.serve = async function (spec, options = {}) {
  const { child, ended } = start("serve", spec, { ...options, port: options.port ?? 0 }, []);
  const refusal = ended.then(([, stderr]) => Promise.reject(new Error(`auic could not serve:\n${stderr}`)));
  const [url] = await Promise.race([once(createInterface(child.stdout), "line"), refusal]);

  /** @param {string} action */
  async function post(action) {
    const response = await fetch(`${url}/auic/${action}`, { method: "POST" });
    if (!response.ok) throw new Error(await response.text());
    return /** @type {import("./index").Position} */ (await response.json());
  }
  async function stop() {
    child.kill();
    await ended.catch(() => {});
  }
  return { url, step: () => post("step"), release: () => post("release"), stop };
};
