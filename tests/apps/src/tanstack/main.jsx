import { fetchServerSentEvents, useChat } from "@tanstack/ai-react";
import { useState } from "react";
import { Answer } from "../shared/Answer.jsx";
import { onEnter } from "../shared/Editable.jsx";
import { follow } from "../shared/follow.js";
import { mount } from "../shared/mount.jsx";
import { words } from "../shared/words.js";

const connection = fetchServerSentEvents("/api/agent");

function Chat() {
  const { messages, interrupts, isLoading, error, sendMessage, stop, reload, clear } = useChat({ connection, threadId: "desk" });
  const [input, setInput] = useState("");

  function send() {
    if (isLoading || interrupts.length > 0 || input.trim() === "") return;
    setInput("");
    sendMessage(input);
  }

  function startChat() {
    stop();
    clear();
  }

  return (
    <>
      <button onClick={startChat}>{words.untitled}</button>
      <div className="messages" role="log" ref={follow}>
        {messages.map(({ id, role, parts }) => (
          <div key={id} className={`message ${role}`}>
            {parts.map((part, index) => (
              <Part key={index} part={part} live={isLoading} />
            ))}
          </div>
        ))}
        {interrupts.filter((it) => it.canResolve).map((interrupt) => (
          <div key={interrupt.id}>
            <button onClick={() => interrupt.resolveInterrupt(true)}>{words.approve}</button>
            <button onClick={() => interrupt.resolveInterrupt(false)}>{words.reject}</button>
          </div>
        ))}
        {isLoading && <p role="status">{words.thinking}</p>}
        {error && <p role="alert">{words.error}</p>}
        {!isLoading && messages.length > 0 && interrupts.length === 0 && <button onClick={reload}>{words.retry}</button>}
      </div>
      <textarea placeholder={words.placeholder} value={input} onChange={(event) => setInput(event.target.value)} onKeyDown={onEnter(send)} />
      {isLoading && <button onClick={stop}>{words.stop}</button>}
    </>
  );
}

function Part({ part, live }) {
  if (part.type === "text") return <Answer text={part.content} />;
  if (part.type !== "tool-call") return null;
  return (
    <div className="tool">
      <strong>{part.name}</strong> <span>{label(part, live)}</span>
      <pre>{typeof part.output === "string" ? part.output : JSON.stringify(part.output)}</pre>
    </div>
  );
}

function label({ state, output }, live) {
  if (state === "error") return words.failed;
  if (output !== undefined) return words.done;
  return live ? words.running : words.interrupted;
}

mount(Chat);
