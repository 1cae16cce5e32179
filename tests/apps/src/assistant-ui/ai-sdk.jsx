import { AssistantRuntimeProvider } from "@assistant-ui/react";
import { AssistantChatTransport, useChatRuntime } from "@assistant-ui/react-ai-sdk";
import { lastAssistantMessageIsCompleteWithApprovalResponses } from "ai";
import { useState } from "react";
import { saveHistory } from "../shared/api.js";
import { mount } from "../shared/mount.jsx";
import { transportOptions } from "../shared/transport.js";
import { has } from "../shared/variants.js";
import { fetchInThread } from "./fetch.js";
import { Thread } from "./Thread.jsx";

const transport = new AssistantChatTransport({ ...transportOptions, fetch: fetchInThread });

function Chat({ history }) {
  // Every thread begins with these, and a new one that is not empty makes the runtime hang.
  const [messages, setMessages] = useState(history);
  const runtime = useChatRuntime({
    transport,
    messages,
    throttle: has("throttle") ? 100 : undefined,
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
    onFinish: (result) => saveHistory(result.messages),
  });
  return (
    <AssistantRuntimeProvider runtime={runtime}>
      <Thread onNewChat={() => setMessages([])} />
    </AssistantRuntimeProvider>
  );
}

mount(Chat);
