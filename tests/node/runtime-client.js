// A stand-in for the runtime client, which is not on npm, built from its documented behaviour.
// A test copies it into a project, and sets these two to choose the version and its habits.
const VERSION = "1.110.0";
const PATCH_CLOSES_ON = "patch.applied";

const isV2 = VERSION === "1.110.0";
const LIFECYCLE = /^(thread\/started|turn\/(started|completed)|item\/(started|completed|agentMessage\/delta|reasoning\/.*))$/;

export class AppServerConnection {
  #id = 0;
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
}

export function createAgentRuntimeClient(connection) {
  const [listeners, openPatches] = [[], new Set()];
  const verify = ({ method, params: { item } }) => {
    const eventClass = item?.type === "fileChange" && { inProgress: "patch.started", completed: "patch.completed" }[item.status];
    if (eventClass === "patch.started") openPatches.add(item.id);
    if (eventClass === PATCH_CLOSES_ON) openPatches.delete(item.id);
    if (method === "turn/completed" && openPatches.size > 0) throw new Error("patch_unclosed_at_turn_end");
  };
  return {
    [isV2 ? "subscribeLifecycleEvents" : "subscribeEvents"]: (listener) => listeners.push(listener),
    async nextEvent() {
      for (;;) {
        const message = await connection.transport.nextMessage();
        if (isV2 ? !LIFECYCLE.test(message.method) : message.method !== "agentSession/event") continue;
        verify(message);
        for (const listener of listeners) listener(isV2 ? message : message.params.event);
        return message;
      }
    },
    readThread: (params) => connection.request(isV2 ? "thread/read" : "agentSession/read", params),
    exportEvidence: (params) => connection.request("evidence/export", params),
  };
}

export const createAgentRuntimeClientFromSessionGateway = (gateway) => ({
  async exportEvidence(params) {
    if (!gateway.exportEvidence) throw new Error("the gateway does not expose exportEvidence");
    return gateway.exportEvidence(params);
  },
});
