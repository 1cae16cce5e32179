// Serves auic's adapter protocol with the packages that Node resolves from the working folder.

import { Console } from "node:console";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire, register } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";

/** @typedef {Record<string, any>} Loose The user's code, or JSON: nothing is known of its shape. */

/* global playToClient, withoutDelay -- from the files that auic puts in front of this script */

const PACKAGES = {
  contracts: "@limecloud/agent-ui-contracts",
  projection: "@limecloud/agent-runtime-projection",
  ui: "@limecloud/agent-runtime-ui",
  client: "@limecloud/agent-runtime-client",
};
const CALLBACKS = ["onResolveAction", "onSelectArtifactRef", "onSelectEvidenceRef", "onOpenSubagentThread"];
/** Styles and images are for a bundler, and have no bearing on the contract. Each loads as an empty component. */
const ASSETS = [".css", ".scss", ".less", ".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".woff", ".woff2"];
const ASSET_LOADER = `export const load = (url, context, next) =>
  ${JSON.stringify(ASSETS)}.some((ending) => url.endsWith(ending))
    ? { format: "module", source: "export default () => null", shortCircuit: true }
    : next(url, context)`;
const HERE = join(process.cwd(), "auic-adapter.js");

// Only replies go to stdout. All that the user's code prints goes to stderr.
const writeReply = process.stdout.write.bind(process.stdout);
process.stdout.write = /** @type {any} */ (process.stderr.write.bind(process.stderr));
globalThis.console = new Console(process.stderr);

// If auic is killed while the user's code spins, only another thread can notice.
const watchdog = `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, "SIGKILL"), 500)`;
new Worker(watchdog, { eval: true, execArgv: [] }).unref();

/** Errors that surface outside a request's own call stack. @type {unknown[]} */
const strayErrors = [];
process.on("uncaughtException", (error) => strayErrors.push(error));
process.on("unhandledRejection", (error) => strayErrors.push(error));

/** @type {Loose} */
const loaded = {};
/** The state of the last replay, and the view that shows it. @type {Loose} */
const current = {};
/** @type {{callback: string, args: unknown[]}[]} */
const calls = [];

/** A failure with advice and no use for a stack. */
class Refusal extends Error {
  /** @param {string} message @param {string} [help] */
  constructor(message, help) {
    super(message);
    this.stack = message;
    this.help = help;
  }
}

/** @param {string} name */
function notInstalled(name) {
  const manager = existsSync("pnpm-lock.yaml") ? "pnpm add" : existsSync("yarn.lock") ? "yarn add" : "npm install";
  return new Refusal(`\`${name}\` is not installed`, `In ${process.cwd()}, run: ${manager} -D ${name}`);
}

/**
 * The file that `import name` would load in the first of `parents` that has it. Node itself
 * resolves imports only from this script, and under pnpm some packages are out of its sight.
 * @param {string} name @param {string[]} parents @returns {string | undefined}
 */
function locate(name, parents) {
  if (name.startsWith(".")) return [join(process.cwd(), name)].find(existsSync);
  const folders = parents.flatMap((parent) => createRequire(parent).resolve.paths(name) ?? []);
  const folder = folders.map((modules) => join(modules, name)).find((path) => existsSync(join(path, "package.json")));
  if (!folder) return undefined;
  const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  let entry = manifest.exports ?? manifest.main ?? "index.js";
  while (entry && typeof entry !== "string") entry = entry["."] ?? entry.import ?? entry.node ?? entry.default;
  return join(realpathSync(folder), entry ?? "index.js");
}

/** @param {string} name @param {string[]} [others] Where else to look. @returns {string | undefined} */
function resolve(name, others = []) {
  try {
    if (!name.startsWith(".")) return fileURLToPath(import.meta.resolve(name));
  } catch {
    // It may still be visible from one of the others.
  }
  return locate(name, [HERE, ...others]);
}

/** @param {string} name @param {string | undefined} file @param {string[]} needs @returns {Promise<Loose>} */
async function load(name, file, needs) {
  if (!file) throw notInstalled(name);
  if (!existsSync(file)) throw new Refusal(`\`${name}\` has no ${file}`, "Build the package first.");
  const module = await import(pathToFileURL(file).href).catch((error) => {
    const missing = /^Cannot find (?:package|module) '([^'./][^']*)'/.exec(error?.message);
    if (missing && !/^(@\/|~|#)/.test(missing[1])) throw notInstalled(missing[1]);
    const help = "auic loads what plain Node can. Build the package first, with JSX, TypeScript and path aliases resolved.";
    throw new Refusal(`\`${name}\` cannot be loaded from ${file}: ${error?.stack ?? error}`, help);
  });
  const exported = { ...module.default, ...module };
  const lacking = needs.find((need) => !exported[need]);
  if (lacking) throw new Refusal(`\`${name}\` does not export \`${lacking}\``);
  return exported;
}

/** React must be the copy that the UI package itself uses. @param {string} name @param {string[]} parents */
function requireFrom(name, parents) {
  for (const require of parents.map((parent) => createRequire(parent))) {
    try {
      require.resolve(name);
    } catch {
      continue;
    }
    return require(name);
  }
  throw notInstalled(name.split("/")[0]);
}

/** React DOM looks for these globals when it is loaded. @param {Loose} window */
function exposeWindow(window) {
  const wanted = Object.getOwnPropertyNames(window).filter((name) => !(name in globalThis) && !name.startsWith("_"));
  for (const name of [...wanted, "navigator", "Event", "CustomEvent"]) {
    Object.defineProperty(globalThis, name, { configurable: true, get: () => window[name], set: () => {} });
  }
  window.addEventListener("error", (/** @type {Loose} */ event) => {
    event.preventDefault();
    strayErrors.push(event.error);
  });
}

/** The connection class is the client's own, or that of the lower client it depends on. @param {string} name @param {string} file */
async function loadClient(name, file) {
  const client = await load(name, file, ["createAgentRuntimeClient", "createAgentRuntimeClientFromSessionGateway"]);
  if (client.AppServerConnection) return client;
  const lower = name.replace(/[^/]*$/, "app-server-client");
  const found = locate(lower, [file, HERE]) ?? locate("app-server-client", [file, HERE]);
  return { ...(await load(lower, found, ["AppServerConnection"])), ...client };
}

/** @param {Loose} state */
function withCoding(state) {
  const { projectCodingWorkbenchView } = loaded.projection;
  return projectCodingWorkbenchView ? { ...state, coding: projectCodingWorkbenchView(state) } : state;
}

/** A copy as JSON. A DOM event among a callback's arguments has none. @param {unknown} value */
function snapshot(value) {
  try {
    return JSON.parse(JSON.stringify(value) ?? "null");
  } catch {
    return "[not JSON]";
  }
}

const handlers = Object.fromEntries(
  CALLBACKS.map((callback) => [
    callback,
    (/** @type {unknown[]} */ ...args) => void calls.push({ callback, args: args.map(snapshot) }),
  ]),
);

/** @param {Loose | undefined} element */
function press(element) {
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    if (element?.closest(":disabled")) break;
    element?.dispatchEvent(new loaded.window.MouseEvent(type, { bubbles: true, cancelable: true }));
  }
}

/** @type {Record<string, (request: Loose) => Loose | Promise<Loose>>} */
const operations = {
  async hello({ options }) {
    const renamed = Object.entries(options.packages).filter(([, name]) => name);
    const names = { ...PACKAGES, ...Object.fromEntries(renamed) };
    const view = options.view ?? "AgentUiProjectionView";
    const [projection, ui] = [resolve(names.projection), resolve(names.ui)];
    if (!projection || !ui) throw notInstalled(projection ? names.ui : names.projection);

    const { JSDOM } = await load("jsdom", resolve("jsdom", [ui]), ["JSDOM"]);
    loaded.window = new JSDOM("<!doctype html><body>", { url: "http://localhost/", pretendToBeVisual: true }).window;
    exposeWindow(loaded.window);
    loaded.react = requireFrom("react", [ui, HERE]);
    loaded.reactDom = { ...requireFrom("react-dom", [ui, HERE]), ...requireFrom("react-dom/client", [ui, HERE]) };
    loaded.projection = await load(names.projection, projection, ["replayAgentUiFixture"]);
    register(`data:text/javascript,${encodeURIComponent(ASSET_LOADER)}`);
    for (const ending of ASSETS) createRequire(HERE).extensions[ending] = (module) => (module.exports = () => null);
    loaded.View = (await load(names.ui, ui, [view]))[view];
    loaded.contracts = (/** @type {string[]} */ needs) => load(names.contracts, resolve(names.contracts, [projection]), needs);
    const contracts = resolve(names.contracts, [projection]) && (await loaded.contracts([]));
    loaded.validate = contracts?.collectAgentUiFixtureValidationIssues;
    const client = resolve(names.client);
    if (options.packages.client && !client) throw notInstalled(names.client);
    loaded.client = client && (() => loadClient(names.client, client));
    const can = ["render", "fixtures", loaded.projection.createAgentUiProjector && "feed", client && "client"];
    return { protocol: 1, can: can.filter(Boolean) };
  },

  async client(request) {
    return playToClient(await loaded.client(), request);
  },

  async fixtures() {
    return { fixtures: (await loaded.contracts(["agentUiConformanceFixtures"])).agentUiConformanceFixtures };
  },

  async replay({ fixture }) {
    const issues = loaded.validate?.(fixture) ?? [];
    const { state, failedClosed, sequenceViolations } = await loaded.projection.replayAgentUiFixture(fixture);
    if (failedClosed) {
      const codes = (sequenceViolations ?? []).map((/** @type {Loose} */ violation) => violation.code);
      throw new Refusal(`it refuses a stream that is legal (${[...new Set(codes)].join(", ")})`);
    }
    current.state = state;
    return { state: withCoding(state), issues };
  },

  feed({ events }) {
    const projector = loaded.projection.createAgentUiProjector();
    for (const event of events) projector.apply(event);
    return { state: withCoding(projector.getState()) };
  },

  // One fixture keeps one root, as a live page does, so that stale keys and memos show.
  async render({ first }) {
    if (first) {
      await withoutDelay(loaded.window, () => current.root?.unmount());
      calls.length = 0;
      current.container = loaded.window.document.createElement("div");
      loaded.window.document.body.replaceChildren(current.container);
      const onUncaughtError = (/** @type {unknown} */ error) => strayErrors.push(error);
      current.root = loaded.reactDom.createRoot(current.container, { onUncaughtError });
    }
    const element = loaded.react.createElement(loaded.View, { state: current.state, ...handlers });
    await withoutDelay(loaded.window, () => loaded.reactDom.flushSync(() => current.root.render(element)));
    return { html: current.container.innerHTML, calls: calls.splice(0) };
  },

  async click({ elements }) {
    const targets = elements.map((/** @type {Loose} */ it) => current.container.getElementsByTagName(it.tag)[it.index]);
    const callsByElement = [];
    for (const target of targets) {
      await withoutDelay(loaded.window, () => press(target));
      callsByElement.push(calls.splice(0));
    }
    return { calls: callsByElement, html: current.container.innerHTML, state: withCoding(current.state) };
  },
};

/** @param {Loose} request @returns {Promise<string>} */
async function answer(request) {
  try {
    const result = await operations[request.op](request);
    if (strayErrors.length > 0) throw strayErrors.splice(0)[0];
    return JSON.stringify({ reply: request.id, ...result });
  } catch (/** @type {any} */ error) {
    const lines = String(error?.stack ?? error).split("\n");
    const ofUsersCode = lines.filter((line) => !/^\s+at .*(\[eval\d*\]|node:internal)/.test(line));
    return JSON.stringify({ reply: request.id, error: ofUsersCode.join("\n"), help: error?.help });
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  // The first line break ends whatever was written to the descriptor behind our back.
  writeReply(`\n${await answer(JSON.parse(line))}\n`);
}
process.exit();
