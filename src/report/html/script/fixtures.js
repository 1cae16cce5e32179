// The list of fixtures, and the events that a search finds in them.

import { runNoun, runs, suite } from "./data.js";
import { byId, count, make } from "./dom.js";
import { filterKey, isWantedRun, passesChoices } from "./filters.js";
import { linkTo, route } from "./route.js";
import { loadSteps, stepsWith } from "./trace.js";

/** @import { Run } from "./data.js" */

/** @type {Record<string, string>} */
const MARKS = { passed: "✓", error: "✕", warning: "!", expected: "○", skipped: "–", none: "" };
const MAX_EVENTS = 50;
const MAX_EVENTS_OF_A_FIXTURE = 5;

export function drawStages() {
  if (suite.isOnAPage) return byId("stages").append(make("th", { ariaLabel: "Result" }));
  byId("stages").append(...suite.stages.map((stage) => make("th", { scope: "col" }, make("span", {}, stage))));
}

export function drawFixtures() {
  const rows = document.createDocumentFragment();
  for (const [index, run] of runs.entries()) {
    if (isWantedRun(run)) rows.append(drawRow(run, index));
  }
  const all = count(runs.length, runNoun);
  byId("listed").textContent = rows.childElementCount < runs.length ? `${rows.childElementCount} of ${all}` : all;
  byId("runs").replaceChildren(rows);
  findEvents();
}

export function markChosenFixture() {
  byId("runs").querySelector("[aria-current]")?.removeAttribute("aria-current");
  const link = byId(`fixture-${route.fixture}`);
  link?.setAttribute("aria-current", "page");
  const [list, row] = [byId("list").getBoundingClientRect(), link?.getBoundingClientRect()];
  if (row && (row.top < list.top || row.bottom > list.bottom)) byId("list").scrollTop += row.top - list.top - list.height / 2;
}

/**
 * @param {Run} run
 * @param {number} index
 */
function drawRow({ id, path, failed, isSkipped, verdicts }, index) {
  const href = linkTo({ fixture: String(index + 1), finding: "", event: "" });
  const link = make("a", { id: `fixture-${index + 1}`, href, className: failed ? "error" : "", title: path }, id);
  // A page goes through no stages that its author would know.
  if (suite.isOnAPage) {
    const verdict = ["error", "warning", "expected"].find((it) => verdicts.includes(it)) ?? (isSkipped ? "skipped" : "passed");
    return make("tr", {}, make("th", { scope: "row" }, link), make("td", { className: verdict, ariaLabel: verdict }, MARKS[verdict]));
  }
  const cells = verdicts.map((verdict, stage) => {
    const label = `${suite.stages[stage]}: ${verdict}`;
    return make("td", { className: verdict, title: label, ariaLabel: label }, MARKS[verdict]);
  });
  // The check of a package has no stages.
  const whole = make("td", { className: "passed", colSpan: cells.length, ariaLabel: "passed" }, MARKS.passed);
  const hasNoStage = verdicts.every((verdict) => verdict === "none");
  return make("tr", {}, make("th", { scope: "row" }, link), ...(hasNoStage ? [whole] : cells));
}

/** Each fixture has to be unpacked, so it gives up as soon as the filters change. */
async function findEvents() {
  const [key, text, list] = [filterKey(), route.search.trim(), byId("matches")];
  list.replaceChildren();
  byId("found").hidden = true;
  if (text.length < 2) return;
  for (const [index, run] of runs.entries()) {
    if (!passesChoices(run)) continue;
    const steps = await loadSteps(run);
    if (key !== filterKey() || list.childElementCount >= MAX_EVENTS) return;
    for (const { number, id, name } of stepsWith(steps, text).slice(0, MAX_EVENTS_OF_A_FIXTURE)) {
      const href = linkTo({ fixture: String(index + 1), finding: "", event: String(number + 1) });
      list.append(make("li", {}, make("a", { href }, name, " ", make("small", {}, `${id} in ${run.id}`))));
      byId("found").hidden = false;
    }
  }
}
