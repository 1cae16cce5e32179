import { AttachmentPrimitive, AuiIf, ComposerPrimitive, useAui, useAuiState } from "@assistant-ui/react";
import { Editable, onEnter } from "../shared/Editable.jsx";
import { has } from "../shared/variants.js";
import { words } from "../shared/words.js";

export function Composer() {
  return (
    <ComposerPrimitive.Root>
      {has("controls") && (
        <>
          <ComposerPrimitive.Attachments>{() => <AttachmentPrimitive.Name />}</ComposerPrimitive.Attachments>
          <ComposerPrimitive.AddAttachment>{words.attach}</ComposerPrimitive.AddAttachment>
        </>
      )}
      {has("editable") ? (
        <EditableInput />
      ) : (
        <ComposerPrimitive.Input className="prompt" placeholder={words.placeholder} />
      )}
      <AuiIf condition={({ thread }) => !thread.isRunning}>
        <ComposerPrimitive.Send>{words.send}</ComposerPrimitive.Send>
      </AuiIf>
      <AuiIf condition={({ thread }) => thread.isRunning}>
        <ComposerPrimitive.Cancel>{words.stop}</ComposerPrimitive.Cancel>
      </AuiIf>
    </ComposerPrimitive.Root>
  );
}

function EditableInput() {
  const aui = useAui();
  const value = useAuiState(({ composer }) => composer.text);
  function send() {
    if (!aui.thread.getState().isRunning) aui.composer.send();
  }
  return <Editable value={value} onChange={(text) => aui.composer.setText(text)} onKeyDown={onEnter(send)} />;
}
