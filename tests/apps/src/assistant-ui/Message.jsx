import { AuiIf, ErrorPrimitive, MessagePrimitive } from "@assistant-ui/react";
import { MarkdownTextPrimitive } from "@assistant-ui/react-markdown";
import remarkGfm from "remark-gfm";
import { HiddenCopies, SmoothAnswer } from "../shared/Answer.jsx";
import { has } from "../shared/variants.js";
import { words } from "../shared/words.js";
import { Tool } from "./Tool.jsx";

const remarkPlugins = [remarkGfm];
const components = { Text, Reasoning, tools: { Fallback: Tool } };

export function UserMessage() {
  return (
    <MessagePrimitive.Root className="message user">
      <MessagePrimitive.Parts />
    </MessagePrimitive.Root>
  );
}

export function AssistantMessage() {
  return (
    <MessagePrimitive.Root className="message">
      <MessagePrimitive.Parts components={components} />
      <AuiIf condition={({ message }) => message.status?.type === "running"}>
        <span className="spinner" role="progressbar" aria-label={words.thinking} />
      </AuiIf>
      <MessagePrimitive.Error>
        <ErrorPrimitive.Root className="error">
          {words.error} <ErrorPrimitive.Message />
        </ErrorPrimitive.Root>
      </MessagePrimitive.Error>
    </MessagePrimitive.Root>
  );
}

function Text({ text, status }) {
  return (
    <>
      {has("smooth") ? (
        <SmoothAnswer text={text} streaming={status.type === "running"} />
      ) : (
        <MarkdownTextPrimitive remarkPlugins={remarkPlugins} />
      )}
      {has("copies") && <HiddenCopies text={text} />}
    </>
  );
}

function Reasoning({ text }) {
  return (
    <details>
      <summary>{words.reasoning}</summary>
      {text}
    </details>
  );
}
