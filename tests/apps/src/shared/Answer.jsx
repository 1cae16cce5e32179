import { memo, useEffect, useState } from "react";
import Markdown from "react-markdown";
import remarkGfm from "remark-gfm";
import { words } from "./words.js";

function PlainAnswer({ text }) {
  return <Markdown remarkPlugins={[remarkGfm]}>{text}</Markdown>;
}

export const Answer = memo(PlainAnswer);

/** Types the text out frame by frame, even for someone who prefers reduced motion. */
export function SmoothAnswer({ text, streaming }) {
  const [length, setLength] = useState(streaming ? 0 : text.length);
  useEffect(() => {
    if (length >= text.length) return undefined;
    const frame = requestAnimationFrame(() => setLength(length + Math.ceil((text.length - length) / 4)));
    return () => cancelAnimationFrame(frame);
  }, [length, text]);
  return <Answer text={text.slice(0, length)} />;
}

/** Copies of an answer that no eye sees. */
export function HiddenCopies({ text }) {
  return (
    <>
      <div className="screen-reader" aria-live="polite">
        {words.announcement} {text}
      </div>
      <div hidden>{text}</div>
    </>
  );
}
