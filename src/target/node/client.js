// Plays a recording to the real runtime client, through a connection in memory.

import { memberOf } from "./errors.js";

/** @import { Client, ClientRequest, Exchange, RuntimeClient, Transport } from "./types.js" */

/** All that a gateway must have in either dialect. `exportEvidence` is optional, and left out on purpose. */
export const GATEWAY_MEMBERS = [
  "startTurn",
  "cancelTurn",
  "respondAction",
  "readSession",
  "readThread",
  "steerTurn",
  "updateThreadSettings",
  "setThreadMemoryMode",
];

/**
 * Gives the members of the reply to a `client` request.
 * @param {Client} exported
 * @param {ClientRequest} request
 */
export async function playToClient(exported, request) {
  const server = new RecordedServer();
  const client = exported.createAgentRuntimeClient(new exported.AppServerConnection(server.transport));
  const dialect = client.subscribeLifecycleEvents ? "v2" : "v1";
  if (dialect !== request.dialect) return { dialect };

  const heard = listen(client);
  server.inbox.push(...request.notifications);
  const errors = await drainEvents(client, request.notifications.length);

  const answers = [];
  for (const exchange of request.exchanges) {
    server.exchange = exchange;
    const member = exchange.method === "evidence/export" ? "exportEvidence" : "readThread";
    answers.push(await attempt(() => client[member](exchange.params)));
  }
  return { dialect, heard, errors, answers, inventsEvidence: await inventsEvidence(exported) };
}

/** Stands where the server stood, and knows only what was recorded. */
class RecordedServer {
  /**
   * The messages that the client has yet to read.
   * @type {unknown[]}
   */
  inbox = [];
  /**
   * The only request that can be answered now.
   * @type {Exchange | undefined}
   */
  exchange;

  /** @type {Transport} */
  transport = {
    send: ({ id, method }) => {
      if (this.exchange && method === this.exchange.method) {
        this.inbox.push({ id, result: structuredClone(this.exchange.result) });
      } else {
        this.inbox.push({ id, error: { code: -32601, message: `method not found: ${method}` } });
      }
    },
    nextMessage: async () => {
      if (this.inbox.length === 0) throw new Error("timed out waiting for app-server message");
      return this.inbox.shift();
    },
  };
}

/**
 * Subscribes, and gives the list that fills with what the listener hears, each as `{method, params}`.
 * @param {RuntimeClient} client
 */
function listen(client) {
  /** @type {unknown[]} */
  const heard = [];
  /** @param {unknown[]} args */
  const listener = (...args) => {
    // A v1 client may hand over only the event, without the notification that it came in.
    const notification = args.find((argument) => memberOf(argument, "method"));
    heard.push(structuredClone(notification ?? { method: "agentSession/event", params: { event: args[0] } }));
  };
  if (client.subscribeLifecycleEvents) client.subscribeLifecycleEvents(listener);
  else client.subscribeEvents(listener);
  return heard;
}

/**
 * Waits for events until there are none, since listeners fire only while someone waits. Gives what the client threw.
 * @param {RuntimeClient} client
 * @param {number} count How many notifications there are to read.
 */
async function drainEvents(client, count) {
  const errors = [];
  for (let calls = 0; calls <= count; calls += 1) {
    const error = await client.nextEvent(1000).then(() => undefined, String);
    if (error?.includes("timed out waiting")) break;
    if (error) errors.push(error);
  }
  return errors;
}

/**
 * Whether the client gives evidence over a gateway that has none.
 * @param {Client} exported
 */
async function inventsEvidence(exported) {
  const gateway = Object.fromEntries(GATEWAY_MEMBERS.map((member) => [member, async () => ({ result: {} })]));
  const client = exported.createAgentRuntimeClientFromSessionGateway(gateway);
  return "result" in (await attempt(() => client.exportEvidence({ sessionId: "auic" })));
}

/**
 * Some members throw at once, and others reject.
 * @param {() => Promise<{result?: unknown} | undefined>} call
 * @returns {Promise<{result: unknown} | {error: string}>}
 */
async function attempt(call) {
  try {
    return { result: (await call())?.result };
  } catch (error) {
    return { error: String(error) };
  }
}
