// The findings of one fixture.

import { suite } from "./data.js";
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
export function drawDiagnostic({ severity, rule, owner, message, screenshot, excerpts, notes }) {
  return make(
    "details",
    { className: `finding ${severity}` },
    make("summary", {}, ...withCode(message), " ", make("b", {}, rule), " ", make("small", {}, suite.isOnAPage ? "" : (owner ?? ""))),
    screenshot ? make("img", { src: `data:image/jpeg;base64,${screenshot}`, alt: "The page at that moment" }) : "",
    excerpts ? make("pre", { tabIndex: 0 }, excerpts) : "",
    notes ? make("p", { className: "notes" }, ...withCode(notes)) : "",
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
    const summary = /** @type {HTMLElement} */ (element.firstChild);
    summary.after(drawJump(diagnostic, index));
    summary.onclick = (event) => {
      if (element.hasAttribute("open")) return;
      event.preventDefault();
      choose(diagnostic, index);
      box.querySelector(`[data-finding="${index}"]`)?.toggleAttribute("open", true);
      /** @type {HTMLElement | null} */ (box.querySelector("[open] > summary"))?.focus({ preventScroll: true });
    };
    element.dataset.finding = String(index);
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
function choose({ place }, index) {
  const step = place?.step ?? null;
  byId("find").value = "";
  adjust({ finding: String(index + 1), event: step === null ? "" : String(step + 1) });
}

/**
 * @param {Diagnostic} diagnostic
 * @param {number} index
 */
function drawJump(diagnostic, index) {
  if ((diagnostic.place?.step ?? null) === null) return "";
  const onclick = () => {
    choose(diagnostic, index);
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
