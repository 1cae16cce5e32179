// The sequence verifier.

const ENDING = /^turn\.(completed|failed|canceled)$/;
const EXECUTION = /^((tool|file|patch|command|test|action|model|reasoning|permission|sandbox)\.|context\.resolved$)/;

/** For each family, the verb that opens it, and the rule that each other verb breaks if nothing is open. */
const FAMILIES = {
  tool: { opens: "started", closes: { result: "tool_result_without_start", failed: "tool_failed_without_start" } },
  action: {
    opens: "required",
    closes: Object.fromEntries(
      ["resolved", "canceled", "cancelled", "expired"].map((verb) => [verb, "action_resolved_without_request"]),
    ),
  },
  patch: { opens: "started", closes: { applied: "patch_terminal_without_start", failed: "patch_terminal_without_start" } },
  command: {
    opens: "started",
    closes: { exited: "command_exited_without_start" },
    continues: { output: "command_output_without_start" },
  },
  test: { opens: "started", closes: { completed: "test_completed_without_start" } },
};
const PAYLOAD_IDS = { patch: "patchId", command: "commandId", test: "testRunId" };

export function verifyRuntimeEventSequence(events) {
  const violations = [];
  const ids = new Set();
  const turns = new Map();
  for (const event of events) {
    const report = (code, scopeId) => violations.push({ code, eventId: event.id, turnId: event.turnId, scopeId });
    if (ids.has(event.id)) report("duplicate_event_id");
    ids.add(event.id);
    if (!turns.has(event.turnId)) turns.set(event.turnId, { hasEnded: false, open: new Map() });
    follow(turns.get(event.turnId), event, report);
  }
  return violations;
}

function follow(turn, event, report) {
  const name = String(event.eventClass);
  if (turn.hasEnded) {
    if (ENDING.test(name)) report("turn_terminal_repeated");
    if (EXECUTION.test(name)) report("execution_after_turn_terminal", event.toolCallId ?? event.actionId);
    return;
  }
  if (ENDING.test(name)) {
    turn.hasEnded = true;
    for (const { family, id } of turn.open.values()) {
      report(`${family}_${family === "action" ? "unresolved" : "unclosed"}_at_turn_end`, id);
    }
    return;
  }
  const [family, verb] = name.split(".");
  const id = family === "action" ? event.actionId : (event.payload?.[PAYLOAD_IDS[family]] || event.toolCallId);
  if (!FAMILIES[family] || id === undefined) return;

  const { opens, closes, continues } = FAMILIES[family];
  const key = `${family} ${id}`;
  const ruleIfNotOpen = closes[verb] ?? continues?.[verb];
  if (verb === opens && turn.open.has(key)) report(`${family}_${verb}_already_active`, id);
  if (ruleIfNotOpen && !turn.open.has(key)) report(ruleIfNotOpen, id);
  if (verb === opens) turn.open.set(key, { family, id });
  if (closes[verb]) turn.open.delete(key);
}
