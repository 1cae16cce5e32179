// The findings of one fixture.

import { byId, centre, count, make, withCode } from "./dom.js";
import { isWantedFinding } from "./filters.js";
import { adjust, route } from "./route.js";

/** @import { Diagnostic, Run } from "./data.js" */

const NOUNS = { error: "error", warning: "warning", expected: "expected finding", skipped: "skip" };

/**
 * The position of the finding that the address names, or else of the first that passes the filters.
 * @param {Run} run
 */
export function chosenFinding(run) {
  return route.finding ? Number(route.finding) - 1 : run.diagnostics.findIndex(isWantedFinding);
}

/** @param {Diagnostic} diagnostic */
export function drawDiagnostic({ severity, rule, owner, message, screenshot, excerpts }) {
  return make(
    "details",
    { className: `finding ${severity}` },
    make("summary", {}, make("b", {}, rule), " ", ...withCode(message), " ", make("small", {}, owner ?? "")),
    screenshot ? make("img", { src: `data:image/jpeg;base64,${screenshot}`, alt: "The page at that moment" }) : "",
    make("pre", { tabIndex: 0 }, excerpts),
  );
}

/** @param {Run} run */
export function drawFindings(run) {
  const box = byId("findings");
  const chosen = chosenFinding(run);
  box.replaceChildren();
  for (const [index, diagnostic] of run.diagnostics.entries()) {
    if (!isWantedFinding(diagnostic)) continue;
    const element = drawDiagnostic(diagnostic);
    element.toggleAttribute("open", index === chosen && (diagnostic.severity === "error" || route.finding !== ""));
    element.querySelector("summary")?.after(drawJump(diagnostic, index));
    box.append(element);
  }
  byId("counts").textContent = describe(run.diagnostics, run.diagnostics.length - box.childElementCount);
  box.scrollTop = 0;
  const open = box.querySelector("[open]");
  if (open && open !== box.firstChild) centre(box, open);
}

/**
 * @param {Diagnostic} diagnostic
 * @param {number} index
 */
function drawJump({ place }, index) {
  const step = place?.step ?? null;
  if (step === null) return "";
  const onclick = () => {
    byId("find").value = "";
    adjust({ finding: String(index + 1), event: String(step + 1) });
    byId("stepper").scrollIntoView({ block: "nearest" });
    byId("slider").focus({ preventScroll: true });
  };
  return make("button", { onclick }, "Go to the event");
}

/**
 * "11 errors, 2 warnings".
 * @param {Diagnostic[]} diagnostics
 * @param {number} hidden
 */
function describe(diagnostics, hidden) {
  const parts = [];
  for (const [severity, noun] of Object.entries(NOUNS)) {
    const total = diagnostics.filter((it) => it.severity === severity).reduce((sum, it) => sum + it.count, 0);
    if (total > 0) parts.push(count(total, noun));
  }
  if (parts.length === 0) return "No findings";
  return parts.join(", ") + (hidden > 0 ? ` (the filters hide ${hidden})` : "");
}
