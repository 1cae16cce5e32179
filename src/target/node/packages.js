// Which of the user's packages are loaded, from where, and in what order.

import { existsSync } from "node:fs";

import { skipAssets } from "./assets.js";
import { describePackage } from "./describe.js";
import { Refusal } from "./errors.js";
import { allowSources, takeNewFiles } from "./imports.js";
import { importPackage, notInstalled, requirePackage } from "./load.js";
import { HERE, fileFor, locate, resolve } from "./resolve.js";
import { OWN_PROPS } from "./view.js";
import { openWindow } from "./window.js";

/** @import { Client, Contracts, Projection, Ui } from "./types.js" */
/** @import { Jsdom, React, ReactDom, Renderer } from "./view.js" */

/**
 * What `auic.toml` says of a target. `null` stands for Lime's own name.
 * @typedef {object} Options
 * @property {Record<"contracts" | "projection" | "ui" | "client", string | null>} packages
 * @property {string | null} view
 * @property {Record<string, string>} aliases
 * @property {Record<string, unknown> | string | null} props The view's further props, or the module that has them.
 */

/**
 * All that was loaded for a target.
 * @typedef {object} Packages
 * @property {Projection} projection
 * @property {Renderer} renderer
 * @property {Contracts | undefined} contracts
 * @property {object} description The `loaded` of the reply to `hello`.
 * @property {(() => Promise<Client>) | undefined} loadClient
 */

/**
 * The order matters: React DOM looks for a window as it loads, and only the UI may import assets.
 * @param {Options} options
 * @returns {Promise<Packages>}
 */
export async function loadPackages(options) {
  const names = namesOf(options);
  checkAliases(options.aliases);
  allowSources(options.aliases, Object.values(names));
  const projectionFile = resolve(names.projection);
  const uiFile = resolve(names.ui);
  if (!projectionFile) throw notInstalled(names.projection);
  if (!uiFile) throw notInstalled(names.ui);

  /** @type {Jsdom} */
  const jsdom = await importPackage("jsdom", resolve("jsdom", [uiFile]), ["JSDOM"]);
  const window = openWindow(jsdom);

  // React must be the copy that the UI package itself uses.
  const parents = [uiFile, HERE];
  /** @type {React} */
  const react = requirePackage("react", parents);
  /** @type {ReactDom} */
  const reactDom = { ...requirePackage("react-dom", parents), ...requirePackage("react-dom/client", parents) };

  /** @type {Projection} */
  const projection = await importPackage(names.projection, projectionFile, ["replayAgentUiFixture"]);

  skipAssets();
  const viewName = options.view ?? "AgentUiProjectionView";
  /** @type {Ui} */
  const ui = await importPackage(names.ui, uiFile, [viewName]);
  const props = await loadProps(options.props);

  const contractsFile = resolve(names.contracts, [projectionFile]);
  if (options.packages.contracts && !contractsFile) throw notInstalled(names.contracts);
  /** @type {Contracts | undefined} */
  const contracts = contractsFile ? await importPackage(names.contracts, contractsFile, []) : undefined;

  const clientFile = resolve(names.client);
  if (options.packages.client && !clientFile) throw notInstalled(names.client);
  const client = clientFile ? loadClient(names.client, clientFile) : undefined;
  // A client that fails to load fails the fixtures that need it, and no others.
  const isClientBroken = await client?.then(
    () => false,
    () => true,
  );

  const found = [
    { role: "contracts", name: names.contracts, file: contractsFile },
    { role: "client", name: names.client, file: clientFile, isBroken: isClientBroken },
    { role: "projection", name: names.projection, file: projectionFile },
    { role: "ui", name: names.ui, file: uiFile },
  ];
  return {
    projection,
    renderer: { window, react, reactDom, component: ui[viewName], props },
    contracts,
    description: { packages: found.map(describePackage), files: takeNewFiles() },
    loadClient: client && (() => client),
  };
}

/**
 * An alias that leads nowhere would let another copy of the package be checked in its place.
 * @param {Options["aliases"]} aliases
 */
function checkAliases(aliases) {
  for (const [name, path] of Object.entries(aliases)) {
    if (existsSync(path) || fileFor(path)) continue;
    throw new Refusal(`the alias \`${name}\` leads to \`${path}\`, which does not exist`, `The path starts at ${process.cwd()}.`);
  }
}

/**
 * @param {Options["props"]} setting
 * @returns {Promise<object>}
 */
async function loadProps(setting) {
  /** @type {unknown} */
  let props = setting ?? {};
  if (typeof setting === "string") {
    const path = setting.startsWith(".") ? setting : `./${setting}`;
    /** @type {{default: object}} */
    const module = await importPackage(path, resolve(path), ["default"]);
    props = module.default;
  }
  if (typeof props !== "object" || !props) {
    throw new Refusal(`the default export of \`${setting}\` is not an object of props`);
  }
  const taken = OWN_PROPS.find((name) => name in props);
  if (taken) throw new Refusal(`\`props\` has \`${taken}\`, which auic itself gives to the view`, "Leave it out.");
  return props;
}

/** @param {Options} options */
function namesOf({ packages }) {
  return {
    contracts: packages.contracts || "@limecloud/agent-ui-contracts",
    projection: packages.projection || "@limecloud/agent-runtime-projection",
    ui: packages.ui || "@limecloud/agent-runtime-ui",
    client: packages.client || "@limecloud/agent-runtime-client",
  };
}

/**
 * The connection class is the client's own, or that of the lower client it depends on.
 * @param {string} name
 * @param {string} file
 * @returns {Promise<Client>}
 */
async function loadClient(name, file) {
  /** @type {Omit<Client, "AppServerConnection"> & Partial<Client>} */
  const client = await importPackage(name, file, [
    "createAgentRuntimeClient",
    "createAgentRuntimeClientFromSessionGateway",
  ]);
  if (client.AppServerConnection) return { ...client, AppServerConnection: client.AppServerConnection };

  const lowerName = name.replace(/[^/]*$/, "app-server-client");
  const lowerFile = [lowerName, "app-server-client"].map((it) => locate(it, [file]) ?? resolve(it)).find(Boolean);
  /** @type {Pick<Client, "AppServerConnection">} */
  const lower = await importPackage(lowerName, lowerFile, ["AppServerConnection"]);
  return { ...client, AppServerConnection: lower.AppServerConnection };
}
