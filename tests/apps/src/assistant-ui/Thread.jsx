import { AuiIf, ThreadListPrimitive, ThreadPrimitive } from "@assistant-ui/react";
import { has } from "../shared/variants.js";
import { words } from "../shared/words.js";
import { Composer } from "./Composer.jsx";
import { AssistantMessage, EditedMessage, UserMessage } from "./Message.jsx";

export function Thread({ onNewChat }) {
  return (
    <ThreadPrimitive.Root className="thread">
      {onNewChat && has("controls") && <ThreadListPrimitive.New onClick={onNewChat}>{words.untitled}</ThreadListPrimitive.New>}
      <ThreadPrimitive.Viewport className="messages" role="log">
        <AuiIf condition={({ thread }) => thread.isEmpty}>
          <p>{words.welcome}</p>
        </AuiIf>
        <ThreadPrimitive.Messages>
          {({ message }) => (message.composer.isEditing ? <EditedMessage /> : message.role === "user" ? <UserMessage /> : <AssistantMessage />)}
        </ThreadPrimitive.Messages>
      </ThreadPrimitive.Viewport>
      <Composer />
    </ThreadPrimitive.Root>
  );
}
