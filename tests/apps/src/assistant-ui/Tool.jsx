import { words } from "../shared/words.js";

export function Tool(part) {
  const { toolName, argsText, result } = part;
  // On AG-UI the promise is that of the next run, whose failure the thread shows by itself.
  const respondToApproval = (answer) => Promise.resolve(part.respondToApproval(answer)).catch(() => {});
  const state = stateOf(part);
  return (
    <div className="tool">
      <strong>{toolName}</strong> <span>{words[state]}</span>
      <pre>{argsText}</pre>
      {state === "done" && <pre>{printed(result)}</pre>}
      {state === "failed" && <pre className="error">{printed(result?.error ?? result)}</pre>}
      {state === "waiting" && (
        <div>
          <button onClick={() => respondToApproval({ approved: true })}>{words.approve}</button>
          <button onClick={() => respondToApproval({ approved: false })}>{words.reject}</button>
        </div>
      )}
    </div>
  );
}

function stateOf({ approval, isError, result, status }) {
  if (approval?.approved === false) return "denied";
  if (isError) return "failed";
  if (result !== undefined) return "done";
  if (approval && approval.approved === undefined && !approval.resolution) return "waiting";
  return status.type === "running" ? "running" : "interrupted";
}

function printed(result) {
  return typeof result === "string" ? result : JSON.stringify(result);
}
