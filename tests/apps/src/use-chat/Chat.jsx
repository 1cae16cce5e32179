import { useChat } from "@ai-sdk/react";
import { DefaultChatTransport, lastAssistantMessageIsCompleteWithApprovalResponses, lastAssistantMessageIsCompleteWithToolCalls } from "ai";
import { useState } from "react";
import { openThread, saveHistory } from "../shared/api.js";
import { Editable, onEnter } from "../shared/Editable.jsx";
import { follow } from "../shared/follow.js";
import { transportOptions } from "../shared/transport.js";
import { has } from "../shared/variants.js";
import { words } from "../shared/words.js";
import { Message } from "./Message.jsx";

const transport = new DefaultChatTransport(transportOptions);
const hasAllAnswers = (chat) => lastAssistantMessageIsCompleteWithApprovalResponses(chat) || lastAssistantMessageIsCompleteWithToolCalls(chat);

export function Chat({ history }) {
  const { messages, status, error, sendMessage, stop, regenerate, setMessages, clearError, addToolApprovalResponse, addToolOutput } = useChat({
    transport,
    messages: history,
    experimental_throttle: has("throttle") ? 100 : undefined,
    sendAutomaticallyWhen: hasAllAnswers,
    onToolCall({ toolCall: { toolName, toolCallId } }) {
      if (toolName === "time_zone") addToolOutput({ tool: toolName, toolCallId, output: "Asia/Shanghai" });
    },
    onFinish: (result) => saveHistory(result.messages),
  });
  const [input, setInput] = useState("");
  const [files, setFiles] = useState(undefined);
  const busy = status === "submitted" || status === "streaming";

  async function send() {
    const text = input.trim();
    if (busy || text === "") return;
    setInput("");
    setFiles(undefined);
    await openThread(text);
    sendMessage({ text, files });
  }

  function submit(event) {
    event.preventDefault();
    send();
  }

  async function startChat() {
    await stop();
    setMessages([]);
    clearError();
  }

  const hasControls = has("controls");
  const isAnswered = status === "ready" && messages.at(-1)?.role === "assistant";
  return (
    <>
      {hasControls && <button onClick={startChat}>{words.untitled}</button>}
      <div className="messages" role="log" ref={follow}>
        {messages.length === 0 && <p>{words.welcome}</p>}
        {messages.map((message) => (
          <Message
            key={message.id}
            message={message}
            live={busy && message === messages.at(-1)}
            respond={addToolApprovalResponse}
            onEdit={hasControls && ((text) => sendMessage({ text, messageId: message.id }))}
          />
        ))}
        {busy && <Thinking />}
        {error && <Failure error={error} />}
        {hasControls && error && <button onClick={() => regenerate()}>{words.retry}</button>}
        {hasControls && isAnswered && <button onClick={() => regenerate()}>{words.regenerate}</button>}
      </div>
      <form onSubmit={submit}>
        {hasControls && <input key={messages.length} type="file" aria-label={words.attach} onChange={(event) => setFiles(event.target.files)} />}
        {has("editable") ? (
          <Editable value={input} onChange={setInput} onKeyDown={onEnter(send)} />
        ) : (
          <textarea
            className="prompt"
            placeholder={words.placeholder}
            value={input}
            onChange={(event) => setInput(event.target.value)}
            onKeyDown={onEnter(send)}
          />
        )}
        {busy ? (
          <button key="stop" type="button" onClick={stop}>
            {words.stop}
          </button>
        ) : (
          <button type="submit">{words.send}</button>
        )}
      </form>
    </>
  );
}

function Thinking() {
  return (
    <p role="status">
      <span className="spinner" /> {words.thinking}
    </p>
  );
}

function Failure({ error }) {
  return (
    <p role="alert" className="error">
      {words.error} {error.message}
    </p>
  );
}
