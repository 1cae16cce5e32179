import { useChat } from "@ai-sdk/vue";
import { DefaultChatTransport, getToolName, isToolUIPart, lastAssistantMessageIsCompleteWithApprovalResponses } from "ai";
import { createApp, h, onMounted, ref } from "vue";
import { follow } from "../shared/follow.js";
import { transportOptions } from "../shared/transport.js";
import { words } from "../shared/words.js";
import "../shared/style.css";

const button = (name, onClick) => h("button", { key: name, type: "button", onClick }, name);

function setup() {
  const { messages, status, error, sendMessage, stop, regenerate, addToolApprovalResponse } = useChat({
    transport: new DefaultChatTransport(transportOptions),
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
  });
  const [draft, list] = [ref(""), ref(null)];
  const isBusy = () => ["submitted", "streaming"].includes(status.value);
  onMounted(() => follow(list.value));

  function onKeydown(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (isBusy() || draft.value.trim() === "") return;
    sendMessage({ text: draft.value });
    draft.value = "";
  }

  function drawPart(part, isLive) {
    if (part.type === "text") return h("p", { style: "white-space: pre-wrap" }, part.text);
    if (!isToolUIPart(part)) return null;
    const answer = (approved) => () => addToolApprovalResponse({ id: part.approval.id, approved });
    const buttons = part.state === "approval-requested" && [button(words.approve, answer(true)), button(words.reject, answer(false))];
    return h("div", { class: "tool" }, [`${getToolName(part)} ${JSON.stringify(part.input)} ${label(part, isLive)}`, h("pre", String(part.output ?? part.errorText ?? "")), buttons]);
  }

  function drawMessage(message) {
    const isLive = isBusy() && message.id === messages.value.at(-1).id;
    return h("div", { key: message.id, class: ["message", message.role] }, message.parts.map((part) => drawPart(part, isLive)));
  }

  return () =>
    h("main", { style: "height: 100vh" }, [
      h("div", { ref: list, class: "messages", role: "log" }, [messages.value.map(drawMessage), error.value && h("p", { role: "alert" }, words.error)]),
      h("form", [
        h("textarea", { class: "prompt", placeholder: words.placeholder, value: draft.value, onInput: (event) => (draft.value = event.target.value), onKeydown }),
        isBusy() ? button(words.stop, () => stop()) : messages.value.length > 0 && button(words.retry, () => regenerate()),
      ]),
    ]);
}

function label({ state, approval }, isLive) {
  if (approval?.approved === false) return words.denied;
  const settled = { "output-error": words.failed, "output-available": words.done, "approval-requested": words.waiting };
  return settled[state] ?? (isLive ? words.running : words.interrupted);
}

createApp({ setup }).mount("#root");
