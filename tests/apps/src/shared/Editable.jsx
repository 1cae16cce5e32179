import { useLayoutEffect, useRef } from "react";
import { words } from "./words.js";

/** A prompt box as rich editors make it. */
export function Editable({ value, onChange, onKeyDown }) {
  const box = useRef(null);
  useLayoutEffect(() => {
    if (value === "") box.current.replaceChildren();
  }, [value]);
  return (
    <div
      ref={box}
      className="prompt"
      contentEditable
      role="textbox"
      aria-label={words.placeholder}
      onInput={(event) => onChange(event.currentTarget.innerText)}
      onKeyDown={onKeyDown}
    />
  );
}

/** A key handler that sends on Enter, but not on Shift+Enter or within an input method. */
export function onEnter(send) {
  return (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    send();
  };
}
