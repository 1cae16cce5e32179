import { AssistantRuntimeProvider } from "@assistant-ui/react";
import { AssistantChatTransport, useChatRuntime } from "@assistant-ui/react-ai-sdk";
import { lastAssistantMessageIsCompleteWithApprovalResponses } from "ai";
import { saveHistory } from "../shared/api.js";
import { mount } from "../shared/mount.jsx";
import { transportOptions } from "../shared/transport.js";
import { has } from "../shared/variants.js";
import { fetchInThread } from "./fetch.js";
import { Thread } from "./Thread.jsx";

const transport = new AssistantChatTransport({ ...transportOptions, fetch: fetchInThread });

function Chat({ history }) {
  const runtime = useChatRuntime({
    transport,
    messages: history,
    throttle: has("throttle") ? 100 : undefined,
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
    onFinish: (result) => saveHistory(result.messages),
  });
  return (
    <AssistantRuntimeProvider runtime={runtime}>
      <Thread hasThreads />
    </AssistantRuntimeProvider>
  );
}

mount(Chat);
