import { isToolUIPart } from "ai";
import { useState } from "react";
import { Answer, HiddenCopies, SmoothAnswer } from "../shared/Answer.jsx";
import { has } from "../shared/variants.js";
import { words } from "../shared/words.js";
import { Tool } from "./Tool.jsx";

/** `live` says that the message is still being written. */
export function Message({ message, live, respond, onEdit }) {
  if (message.role === "user") return <Prompt text={textOf(message)} onEdit={onEdit} />;
  return (
    <div className="message">
      {message.parts.map((part, index) => (
        <Part key={index} part={part} live={live} respond={respond} />
      ))}
      {has("copies") && <HiddenCopies text={textOf(message)} />}
    </div>
  );
}

function Prompt({ text, onEdit }) {
  const [draft, setDraft] = useState(null);
  function save() {
    onEdit(draft);
    setDraft(null);
  }
  if (draft !== null) {
    return (
      <div className="message user">
        <textarea value={draft} onChange={(event) => setDraft(event.target.value)} />
        <button onClick={save}>{words.save}</button>
      </div>
    );
  }
  return (
    <div className="message user">
      <div>{text}</div>
      {onEdit && <button className="on-hover" onClick={() => setDraft(text)}>{words.edit}</button>}
    </div>
  );
}

function Part({ part, live, respond }) {
  if (isToolUIPart(part)) return <Tool part={part} live={live} respond={respond} />;
  switch (part.type) {
    case "text":
      return has("smooth") ? <SmoothAnswer text={part.text} streaming={live} /> : <Answer text={part.text} />;
    case "reasoning":
      return (
        <details>
          <summary>{live && part.state === "streaming" ? words.thinking : words.reasoning}</summary>
          {part.text}
        </details>
      );
    default:
      return null;
  }
}

function textOf(message) {
  return message.parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}
