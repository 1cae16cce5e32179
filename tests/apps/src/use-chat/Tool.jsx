import { getToolName } from "ai";
import { words } from "../shared/words.js";

export function Tool({ part, live, respond }) {
  const answer = (approved) => respond({ id: part.approval.id, approved });
  return (
    <div className="tool">
      <strong>{getToolName(part)}</strong> <span>{label(part, live)}</span>
      <pre>{JSON.stringify(part.input)}</pre>
      {part.state === "output-available" && <pre>{printed(part.output)}</pre>}
      {part.state === "output-error" && <pre className="error">{part.errorText}</pre>}
      {part.state === "approval-requested" && (
        <div>
          <button onClick={() => answer(true)}>{words.approve}</button>
          <button onClick={() => answer(false)}>{words.reject}</button>
        </div>
      )}
    </div>
  );
}

function label(part, live) {
  if (part.state === "output-denied" || part.approval?.approved === false) return words.denied;
  if (part.state === "output-error") return words.failed;
  if (part.state === "output-available") return words.done;
  if (part.state === "approval-requested") return words.waiting;
  // The SDK leaves a call as it was when the stream broke.
  return live ? words.running : words.interrupted;
}

function printed(output) {
  return typeof output === "string" ? output : JSON.stringify(output);
}
