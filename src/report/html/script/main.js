// Draws the place that the address names, and of it only what has changed.

import { runs } from "./data.js";
import { byId, make } from "./dom.js";
import { drawFilters, filterKey, setUpFilters } from "./filters.js";
import { drawFindings } from "./findings.js";
import { drawFixtures, drawStages, markChosenFixture } from "./fixtures.js";
import { drawLog, setUpLog } from "./log.js";
import { drawHeading, drawOverview } from "./overview.js";
import { setUpPreview } from "./preview.js";
import { follow, linkTo, restoreScroll, route } from "./route.js";
import { drawStepper, hideStepper, setUpStepper } from "./stepper.js";
import { loadTrace } from "./trace.js";

/** @import { Run } from "./data.js" */
/** @import { Trace } from "./trace.js" */

/** @type {{filters?: string, fixture?: string, finding?: string, trace?: Promise<Trace>}} */
const drawn = {};

async function drawPlace() {
  /** @type {Run | undefined} */
  const run = runs[Number(route.fixture) - 1];
  const hasNewFilters = drawn.filters !== filterKey();
  const hasNewFixture = drawn.fixture !== route.fixture;
  const hasNewFinding = drawn.finding !== route.finding;
  const isFirst = drawn.fixture === undefined;
  Object.assign(drawn, { filters: filterKey(), fixture: route.fixture, finding: route.finding });

  document.body.dataset.view = run ? "fixture" : "overview";
  if (hasNewFilters) {
    drawFilters();
    drawFixtures();
    drawOverview();
    for (const link of document.querySelectorAll(".to-overview")) {
      link.setAttribute("href", linkTo({ fixture: "", finding: "", event: "" }));
    }
  }
  if (hasNewFilters || hasNewFixture) markChosenFixture();
  if (hasNewFixture) openFixture(run);
  if (!run) return restoreScroll();
  if (hasNewFilters || hasNewFixture || hasNewFinding) drawFindings(run);
  // The link that was followed may now be hidden.
  if (hasNewFixture && !isFirst) byId("name").focus({ preventScroll: true });
  const loading = drawn.trace;
  const trace = await loading;
  if (trace && loading === drawn.trace) drawStepper(run, trace);
  restoreScroll();
}

/** @param {Run | undefined} run */
function openFixture(run) {
  hideStepper();
  drawn.trace = run && loadTrace(run);
  document.title = run ? `${run.id} · auic report` : "auic report";
  if (run) byId("name").replaceChildren(run.id, " ", make("small", {}, [...new Set([run.path, ...run.files])].join(" · ")));
  if (run) drawLog(run);
  scrollTo(0, 0);
}

drawHeading();
drawStages();
setUpFilters();
setUpStepper();
setUpLog();
setUpPreview();
follow(drawPlace);
