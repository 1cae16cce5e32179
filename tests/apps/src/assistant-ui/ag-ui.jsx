import { HttpAgent } from "@ag-ui/client";
import { AssistantRuntimeProvider, SimpleImageAttachmentAdapter } from "@assistant-ui/react";
import { useAgUiRuntime } from "@assistant-ui/react-ag-ui";
import { useEffect, useMemo } from "react";
import { credentials, saveHistory } from "../shared/api.js";
import { mount } from "../shared/mount.jsx";
import { fetchInThread } from "./fetch.js";
import { Thread } from "./Thread.jsx";

const attachments = new SimpleImageAttachmentAdapter();

function Chat({ history }) {
  const agent = useMemo(() => new HttpAgent({ url: "/api/agent", headers: credentials(), fetch: fetchInThread }), []);
  const adapter = useMemo(() => ({ load: async () => ({ messages: history }), append: async () => {} }), [history]);
  const runtime = useAgUiRuntime({ agent, adapters: { history: adapter, attachments } });
  useEffect(() => saveAfterRuns(runtime.thread), [runtime]);
  useEffect(() => forgetAnsweredInterrupts(agent), [agent]);
  return (
    <AssistantRuntimeProvider runtime={runtime}>
      <Thread />
    </AssistantRuntimeProvider>
  );
}

/** The client keeps its interrupts until a run finishes. If the run that answers them fails, it would refuse every later one. */
function forgetAnsweredInterrupts(agent) {
  return agent.subscribe({ onRunInitialized: () => void (agent.pendingInterrupts = []) }).unsubscribe;
}

/** Saves the whole thread after each run: the adapter's `append` is not told how an approval ended. */
function saveAfterRuns(thread) {
  let wasRunning = false;
  return thread.subscribe(() => {
    const { isRunning } = thread.getState();
    if (wasRunning && !isRunning) saveHistory(thread.export().messages);
    wasRunning = isRunning;
  });
}

mount(Chat);
