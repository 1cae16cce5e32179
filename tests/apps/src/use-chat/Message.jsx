import { isToolUIPart } from "ai";
import { Answer, HiddenCopies, SmoothAnswer } from "../shared/Answer.jsx";
import { has } from "../shared/variants.js";
import { words } from "../shared/words.js";
import { Tool } from "./Tool.jsx";

/** `live` says that the message is still being written. */
export function Message({ message, live, respond }) {
  if (message.role === "user") return <div className="message user">{textOf(message)}</div>;
  return (
    <div className="message">
      {message.parts.map((part, index) => (
        <Part key={index} part={part} live={live} respond={respond} />
      ))}
      {has("copies") && <HiddenCopies text={textOf(message)} />}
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
          <summary>{words.reasoning}</summary>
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
