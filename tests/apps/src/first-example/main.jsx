// The least that works, as a first tutorial has it: no tools, no error, and input only when ready.
import { useChat } from "@ai-sdk/react";
import { useState } from "react";
import { createRoot } from "react-dom/client";

function Chat() {
  const { messages, sendMessage, status } = useChat();
  const [draft, setDraft] = useState("");
  const ready = status === "ready";

  function submit(event) {
    event.preventDefault();
    if (draft.trim() === "") return;
    sendMessage({ text: draft });
    setDraft("");
  }

  return (
    <form onSubmit={submit}>
      {messages.map(({ id, role, parts }) => (
        <p key={id}>
          {role === "user" ? "You: " : "Bot: "}
          {parts.map((part, index) => part.type === "text" && <span key={index}>{part.text}</span>)}
        </p>
      ))}
      <input value={draft} onChange={(event) => setDraft(event.target.value)} disabled={!ready} placeholder="Ask away" />
      <button disabled={!ready}>Submit</button>
    </form>
  );
}

createRoot(document.getElementById("root")).render(<Chat />);
