import { AuiIf, ThreadPrimitive } from "@assistant-ui/react";
import { words } from "../shared/words.js";
import { Composer } from "./Composer.jsx";
import { AssistantMessage, EditedMessage, UserMessage } from "./Message.jsx";

export function Thread() {
  return (
    <ThreadPrimitive.Root className="thread">
      <ThreadPrimitive.Viewport className="messages">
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
