// Carries out scripts on the real runtime client, over a server in memory. auic judges what happens.

import { setTimeout as sleep } from "node:timers/promises";

import { GATEWAY_MEMBERS } from "./client.js";
import { memberOf } from "./errors.js";
import { outcomeOf } from "./outcome.js";

/** @import { Answer, Client, Copies, DriveRequest, Script, Step, Transport } from "./types.js" */

/** A call that is still waiting after this many pauses never ends. A busy machine makes them longer, not fewer. */
const PAUSES = 20;
const PAUSE_LENGTH = 100;

/**
 * Gives the members of the reply to a `drive` request. The scripts run at once, so that those which hang cost one wait.
 * @param {Client} exported
 * @param {DriveRequest} request
 */
export async function driveClient(exported, { scripts }) {
  return { scripts: await Promise.all(scripts.map((script) => runScript(exported, script))) };
}

/**
 * @param {Client} exported
 * @param {Script} script
 */
async function runScript(exported, script) {
  const server = new ScriptedServer();
  /** @type {unknown[]} */
  const heard = [];
  let owners;
  try {
    owners = connect(exported, script, server, heard);
  } catch (error) {
    return [{ broken: `The client cannot be made: ${error}` }];
  }
  const effects = [];
  for (const step of script.steps) {
    server.prepare(step);
    const outcome = await unlessItHangs(outcomeOf(owners[step.call] ?? owners.client, step.call, step.args));
    effects.push({ ...outcome, heard: heard.splice(0), sent: server.sent.splice(0) });
    if (outcome.broken) break;
  }
  return effects;
}

/**
 * Makes a client and listens to it. Gives it, and the owner of each call that is not its own.
 * @param {Client} exported
 * @param {Script} script
 * @param {ScriptedServer} server
 * @param {unknown[]} heard
 * @returns {Record<string, unknown>}
 */
function connect(exported, { over, options }, server, heard) {
  const connection = over === "connection" ? new exported.AppServerConnection(server.transport()) : undefined;
  const client = connection
    ? exported.createAgentRuntimeClient(connection, clientOptions(options))
    : exported.createAgentRuntimeClientFromSessionGateway(server.gateway(over), clientOptions(options));

  /** @param {unknown} event */
  const listener = (event) => void heard.push(structuredClone(event));
  const subscriptions = [client.subscribeEvents(listener), client.subscribeLifecycleEvents?.(listener)];
  const unsubscribe = () => subscriptions.forEach((subscription) => subscription?.unsubscribe());
  return { client, nextServerMessage: connection, unsubscribe: { unsubscribe } };
}

/**
 * A middleware may be an object or a function, so one of each is made.
 * @param {Script["options"]} options
 */
function clientOptions({ adapters, middlewares, sequenceVerifier, ...others }) {
  return {
    ...others,
    ...(sequenceVerifier && { sequenceVerifier: verifierThatReports(sequenceVerifier) }),
    ...(adapters !== undefined && { adapters: [{ transform: middlewareThatGives(adapters) }] }),
    ...(middlewares !== undefined && { middlewares: [middlewareThatGives(middlewares)] }),
  };
}

/** @param {Record<string, string>} codes For each class of event that it objects to, the code of the violation. */
function verifierThatReports(codes) {
  /** @type {object[]} */
  const violations = [];
  const getViolations = () => [...violations];
  /** @param {{id: string, eventClass: string}} event */
  const push = ({ id, eventClass }) => {
    const code = codes[eventClass];
    const found = code ? [{ code, eventId: id, message: code }] : [];
    violations.push(...found);
    return found;
  };
  return { push, getViolations, finalize: getViolations };
}

/**
 * Gives this for each text delta, where a number stands for that many of the delta, and leaves all else alone.
 * @param {Copies} copies
 * @returns {(context: {notification: unknown}) => unknown}
 */
function middlewareThatGives(copies) {
  return ({ notification }) => {
    if (memberOf(notification, "method") !== "item/agentMessage/delta") return undefined;
    if (typeof copies !== "number") return copies;
    return copies === 1 ? notification : Array(copies).fill(notification);
  };
}

/**
 * @template {object} Outcome
 * @param {Promise<Outcome>} outcome
 */
async function unlessItHangs(outcome) {
  const settled = new AbortController();
  const giveUp = async () => {
    for (let pause = 0; pause < PAUSES; pause += 1) await sleep(PAUSE_LENGTH, null, { signal: settled.signal });
    return { broken: "It never ends." };
  };
  try {
    return await Promise.race([outcome, giveUp()]);
  } finally {
    settled.abort();
  }
}

/** Says what a script tells it to, and remembers what it is sent. */
class ScriptedServer {
  /** @type {unknown[]} */
  sent = [];
  /** @type {unknown[]} */
  #inbox = [];
  /** @type {Answer} */
  #answer = {};

  /** @param {Step} step */
  prepare({ arrives, answer }) {
    this.#inbox.push(...arrives);
    this.#answer = answer ?? { error: { code: -32601, message: "no request was expected" } };
  }

  /** @returns {Transport} */
  transport() {
    return {
      send: (message) => {
        this.sent.push(structuredClone(message));
        if (message.method) this.#inbox.push({ id: message.id, ...this.#answer });
      },
      nextMessage: () => this.#next(),
    };
  }

  /** @param {Script["over"]} kind */
  gateway(kind) {
    /** @type {Record<string, unknown>} */
    const gateway = {};
    const requests = kind === "bareGateway" ? GATEWAY_MEMBERS : [...GATEWAY_MEMBERS, "exportEvidence", "readToolInventory"];
    for (const member of requests) {
      gateway[member] = async (/** @type {unknown[]} */ ...args) => {
        this.#note(member, args);
        if (this.#answer.error) throw new Error(this.#answer.error.message);
        return { result: this.#answer.result };
      };
    }
    if (kind === "bareGateway") return gateway;

    for (const member of ["respondServerRequest", "rejectServerRequest"]) {
      gateway[member] = (/** @type {unknown[]} */ ...args) => this.#note(member, args);
    }
    if (kind === "gateway") gateway.nextEvent = () => this.#next();
    else gateway.drainEvents = async (limit = Infinity) => this.#inbox.splice(0, limit);
    return gateway;
  }

  /**
   * @param {string} member
   * @param {unknown[]} args
   */
  #note(member, args) {
    this.sent.push({ member, args: structuredClone(args.filter((argument) => argument !== undefined)) });
  }

  async #next() {
    if (this.#inbox.length === 0) throw new Error("the server has nothing more to say");
    return this.#inbox.shift();
  }
}
