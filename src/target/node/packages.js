// Which of the user's packages are loaded, from where, and in what order.

import { skipAssets } from "./assets.js";
import { importPackage, notInstalled, requirePackage } from "./load.js";
import { HERE, locate, resolve } from "./resolve.js";
import { openWindow } from "./window.js";

/** @import { Client, Contracts, Projection, Ui } from "./types.js" */
/** @import { Jsdom, React, ReactDom, Renderer } from "./view.js" */

/**
 * What `auic.toml` says of a target. `null` stands for Lime's own name.
 * @typedef {object} Options
 * @property {Record<"contracts" | "projection" | "ui" | "client", string | null>} packages
 * @property {string | null} view
 */

/**
 * All that was loaded for a target. What few runs need is loaded on demand.
 * @typedef {object} Packages
 * @property {Projection} projection
 * @property {Renderer} renderer
 * @property {Contracts | undefined} contracts
 * @property {object} description The `loaded` of the reply to `hello`.
 * @property {() => Promise<unknown>} loadFixtures
 * @property {(() => Promise<Client>) | undefined} loadClient
 */

/**
 * The order matters: React DOM looks for a window as it loads, and only the UI may import assets.
 * @param {Options} options
 * @returns {Promise<Packages>}
 */
export async function loadPackages(options) {
  const names = namesOf(options);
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

  const contractsFile = resolve(names.contracts, [projectionFile]);
  /** @type {Contracts | undefined} */
  const contracts = contractsFile ? await importPackage(names.contracts, contractsFile, []) : undefined;

  const clientFile = resolve(names.client);
  if (options.packages.client && !clientFile) throw notInstalled(names.client);

  return {
    projection,
    renderer: { window, react, reactDom, component: ui[viewName] },
    contracts,
    description: {},
    loadFixtures: () => loadFixtures(names.contracts, contractsFile),
    loadClient: clientFile ? () => loadClient(names.client, clientFile) : undefined,
  };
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
 * @param {string} name
 * @param {string | undefined} file
 */
async function loadFixtures(name, file) {
  /** @type {Contracts} */
  const contracts = await importPackage(name, file, ["agentUiConformanceFixtures"]);
  return contracts.agentUiConformanceFixtures;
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
  const lowerFile = locate(lowerName, [file, HERE]) ?? locate("app-server-client", [file, HERE]);
  /** @type {Pick<Client, "AppServerConnection">} */
  const lower = await importPackage(lowerName, lowerFile, ["AppServerConnection"]);
  return { ...client, AppServerConnection: lower.AppServerConnection };
}
