// Plays a recording to the real runtime client, through a connection in memory.

/* exported playToClient */

/**
 * @param {Record<string, any>} exported What the client package exports.
 * @param {Record<string, any>} request
 */
async function playToClient(exported, { dialect, notifications, exchanges }) {
  /** @type {any[]} */
  const inbox = [];
  /** The exchange that is being played. @type {any} */
  let recorded;
  const connection = new exported.AppServerConnection({
    send(/** @type {any} */ { id, method }) {
      const unknown = { error: { code: -32601, message: `method not found: ${method}` } };
      inbox.push({ id, ...(method === recorded?.method ? { result: structuredClone(recorded.result) } : unknown) });
    },
    async nextMessage() {
      if (inbox.length === 0) throw new Error("timed out waiting for app-server message");
      return inbox.shift();
    },
  });
  const client = exported.createAgentRuntimeClient(connection);
  const own = client.subscribeLifecycleEvents ? "v2" : "v1";
  if (own !== dialect) return { dialect: own };

  /** @type {unknown[]} */
  const heard = [];
  client[own === "v2" ? "subscribeLifecycleEvents" : "subscribeEvents"]((/** @type {any[]} */ ...args) => {
    const notification = args.find((argument) => argument?.method);
    heard.push(structuredClone(notification ?? { method: "agentSession/event", params: { event: args[0] } }));
  });
  // Listeners fire only while someone waits for an event. A call that finds the inbox empty ends the play.
  const errors = [];
  inbox.push(...notifications);
  for (let calls = 0; calls <= notifications.length; calls += 1) {
    const error = await client.nextEvent(1000).then(() => undefined, String);
    if (error?.includes("timed out waiting")) break;
    if (error) errors.push(error);
  }

  /** Some members throw at once, and others reject. @param {() => any} call */
  const attempt = async (call) => {
    try {
      return { result: (await call())?.result };
    } catch (error) {
      return { error: String(error) };
    }
  };
  const answers = [];
  for (recorded of exchanges) {
    const member = recorded.method === "evidence/export" ? "exportEvidence" : "readThread";
    answers.push(await attempt(() => client[member](recorded.params)));
  }

  const required = ["startTurn", "cancelTurn", "respondAction", "readSession", "readThread", "steerTurn"];
  const members = [...required, "updateThreadSettings", "setThreadMemoryMode"];
  const gateway = Object.fromEntries(members.map((member) => [member, async () => ({ result: {} })]));
  const withoutEvidence = exported.createAgentRuntimeClientFromSessionGateway(gateway);
  const inventsEvidence = "result" in (await attempt(() => withoutEvidence.exportEvidence({ sessionId: "auic" })));
  return { dialect: own, heard, errors, answers, inventsEvidence };
}
