// A stand-in for the runtime client, which is not on npm, built from its documented behaviour.
// A test copies it into a project, and sets these two to choose the version and its habits.
import { verifyRuntimeEventSequence } from "@limecloud/agent-ui-contracts";

const VERSION = "1.110.0";
const PATCH_CLOSES_ON = "patch.completed";

const isV2 = VERSION === "1.110.0";
const LIFECYCLE = /^(thread\/(started|settings\/updated)|(turn|item)\/(started|completed)|item\/(agentMessage|reasoning)\/.*)$/;

const V1_METHODS = {
  startTurn: "agentSession/turn/start",
  cancelTurn: "agentSession/turn/cancel",
  readThread: "agentSession/read",
};
const V2_METHODS = {
  startTurn: "turn/start",
  steerTurn: "turn/steer",
  cancelTurn: "turn/interrupt",
  readThread: "thread/read",
  updateThreadSettings: "thread/settings/update",
  setThreadMemoryMode: "thread/memoryMode/set",
  readToolInventory: "agentSession/toolInventory/read",
};
const METHODS = {
  ...(isV2 ? V2_METHODS : V1_METHODS),
  respondAction: "agentSession/action/respond",
  exportEvidence: "evidence/export",
};

export class AppServerConnection {
  #id = 0;
  #asked = new Set();
  constructor(transport) {
    this.transport = transport;
  }
  async request(method, params) {
    const id = ++this.#id;
    this.transport.send({ id, method, params });
    const response = await this.transport.nextMessage();
    if (response.error) throw new Error(response.error.message);
    return { id, result: response.result, response };
  }
  async nextServerMessage() {
    const message = await this.transport.nextMessage();
    this.#asked.add(message.id);
    return message;
  }
  answer(message) {
    if (!this.#asked.delete(message.id)) throw new Error("nothing was asked under this id");
    this.transport.send(message);
  }
}

export function createAgentRuntimeClient(connection, options) {
  const client = eventMembers(() => connection.nextServerMessage(), options);
  for (const [name, method] of Object.entries(METHODS)) client[name] = (params) => connection.request(method, params);
  client.respondServerRequest = (id, result) => connection.answer({ id, result });
  client.rejectServerRequest = (id, error) => connection.answer({ id, error });
  return client;
}

export function createAgentRuntimeClientFromSessionGateway(gateway, options) {
  const ask = (member, ...args) => {
    if (!gateway[member]) throw new Error(`the gateway does not expose ${member}`);
    return gateway[member](...args);
  };
  const drainOne = async () => {
    const [message] = await ask("drainEvents", 1);
    if (!message) throw new Error("there is nothing to drain");
    return message;
  };
  const client = eventMembers(gateway.nextEvent ?? drainOne, options);
  for (const name of [...Object.keys(METHODS), "respondServerRequest", "rejectServerRequest"]) {
    client[name] = (...args) => ask(name === "readThread" && !isV2 ? "readSession" : name, ...args);
  }
  return client;
}

/** The members by which events enter and leave. `read` gives the server's next message. */
function eventMembers(read, { sequenceVerifier, sequenceVerifierMode = "fail-closed", adapters = [], middlewares = [] } = {}) {
  const [ofSession, ofLifecycle, waiting] = [new Set(), new Set(), []];
  const isInOrder = isV2 && sequenceVerifierMode === "fail-closed" ? orderGate(sequenceVerifier) : () => true;

  /** Gives what the listeners heard, or `undefined` for a message that is out of order. */
  const deliver = (message) => {
    const event = message.method === "agentSession/event" && message.params.event;
    if (event && (!isV2 || event.type.startsWith("media.read."))) {
      for (const listener of ofSession) listener(event);
      return [message];
    }
    let messages = isV2 && LIFECYCLE.test(message.method) ? [message] : [];
    if (!messages.every(isWhole)) throw new TypeError("the notification is malformed");
    for (const change of [...adapters, ...middlewares]) {
      messages = messages.flatMap((notification) => {
        const changed = (change.transform ?? change)({ notification });
        return changed === undefined ? notification : changed || [];
      });
    }
    if (!messages.every(isInOrder)) return undefined;
    for (const each of messages) for (const listener of ofLifecycle) listener(each);
    return messages;
  };
  const subscriber = (listeners) => (listener) => {
    listeners.add(listener);
    return { unsubscribe: () => listeners.delete(listener) };
  };
  return {
    subscribeEvents: subscriber(ofSession),
    subscribeLifecycleEvents: isV2 ? subscriber(ofLifecycle) : undefined,
    dispatchEvent: async (message) => deliver(message)?.length > 0,
    async nextEvent() {
      while (waiting.length === 0) {
        const messages = deliver(await read());
        if (!messages) throw new Error("the event is out of order");
        waiting.push(...messages);
      }
      return waiting.shift();
    },
  };
}

/** Whether a lifecycle notification has what its method requires. */
function isWhole({ method, params: { thread, turn, item, ...params } }) {
  if (method === "thread/started") return thread?.id && thread.createdAt && thread.updatedAt;
  if (method === "item/agentMessage/delta") return params.itemId && typeof params.delta === "string";
  if (method.startsWith("turn/")) return params.threadId && turn?.id && turn.status;
  if (method !== "item/started" && method !== "item/completed") return true;
  const hasStatus = item?.status || !/ToolCall|commandExecution|fileChange|imageGeneration/.test(item?.type);
  return params.threadId && params.turnId && item?.id && item.type && hasStatus && (params.startedAtMs ?? params.completedAtMs);
}

/** Tells the contracts' verifier of each turn and item, and says whether it has a new complaint. */
function orderGate(ownVerifier) {
  const events = [];
  let violations = 0;
  return ({ method, params: { turn, item, turnId, startedAtMs, completedAtMs } }) => {
    if (turn) {
      const ending = { inProgress: "started", interrupted: "canceled" }[turn.status] ?? turn.status;
      events.push({ id: `${turn.id} ${ending}`, turnId: turn.id, eventClass: `turn.${ending}` });
    } else if (item) {
      const id = `${item.id} ${method} ${startedAtMs ?? completedAtMs}`;
      const [opens, closes, fails = closes] = classesOf(item.type);
      const ending = (item.status ?? "completed") === "completed" ? closes : fails;
      events.push({ id, turnId, toolCallId: item.id, eventClass: method === "item/started" ? opens : ending });
    }
    if (ownVerifier) return !(turn ?? item) || ownVerifier.push(events.at(-1)).length === 0;
    const before = violations;
    violations = verifyRuntimeEventSequence(events).length;
    return violations === before;
  };
}

function classesOf(type) {
  if (type === "fileChange") return ["patch.started", PATCH_CLOSES_ON, "patch.failed"];
  if (type === "commandExecution") return ["command.started", "command.exited"];
  if (/^(mcp|dynamic)ToolCall|webSearch|sleep|imageGeneration/.test(type)) return ["tool.started", "tool.result"];
  if (/Message|hookPrompt|plan|reasoning/.test(type)) return ["model.delta", "model.completed"];
  return ["run.status", "run.status"];
}
