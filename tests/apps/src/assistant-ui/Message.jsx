import { ActionBarPrimitive, AuiIf, ComposerPrimitive, ErrorPrimitive, MessagePrimitive } from "@assistant-ui/react";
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
      {has("controls") && (
        <ActionBarPrimitive.Root hideWhenRunning autohide="always">
          <ActionBarPrimitive.Edit>{words.edit}</ActionBarPrimitive.Edit>
        </ActionBarPrimitive.Root>
      )}
    </MessagePrimitive.Root>
  );
}

export function EditedMessage() {
  return (
    <ComposerPrimitive.Root className="message user">
      <ComposerPrimitive.Input />
      <ComposerPrimitive.Send>{words.save}</ComposerPrimitive.Send>
    </ComposerPrimitive.Root>
  );
}

export function AssistantMessage() {
  return (
    <MessagePrimitive.Root className="message">
      <MessagePrimitive.Parts components={components} />
      {/* On AG-UI, a message stays "running" if its stream closes in the middle of the reasoning. */}
      <AuiIf condition={({ message, thread }) => thread.isRunning && message.status?.type === "running"}>
        <span className="spinner" role="progressbar" aria-label={words.thinking} />
      </AuiIf>
      <MessagePrimitive.Error>
        <ErrorPrimitive.Root className="error">
          {words.error} <ErrorPrimitive.Message />
        </ErrorPrimitive.Root>
      </MessagePrimitive.Error>
      {has("controls") && (
        <ActionBarPrimitive.Root hideWhenRunning autohide="not-last">
          <ActionBarPrimitive.Reload>{words.regenerate}</ActionBarPrimitive.Reload>
        </ActionBarPrimitive.Root>
      )}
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
