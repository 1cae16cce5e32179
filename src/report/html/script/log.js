// What happened on a chat page in one run: who did what, and the page at each step.

import { suite } from "./data.js";
import { byId, make, withCode } from "./dom.js";

/** @import { LogLine, Run } from "./data.js" */

/** @type {Record<string, string>} */
const SUBJECTS = { person: "The person", page: "The page", agent: "The agent", error: "Error", warning: "Warning" };

const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("enlarged"));
/** @type {{caption: string, source: string}[]} */
let pictures = [];
let enlarged = 0;

export function setUpLog() {
  dialog.onclick = () => dialog.close();
  dialog.onkeydown = (event) => {
    const distance = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (distance && pictures[enlarged + distance]) enlarge(enlarged + distance);
  };
}

/** @param {Run} run */
export function drawLog(run) {
  byId("log").hidden = !suite.isOnAPage;
  pictures = [];
  byId("strip").replaceChildren();
  byId("lines").replaceChildren(...run.log.map(drawLine));
  let cause = "";
  for (const [index, { kind, text, screenshot }] of run.log.entries()) {
    if (kind === "person" || kind === "agent") cause = `${SUBJECTS[kind]} ${text === "sent" ? "sent a part of its answer" : text}`;
    if (!screenshot) continue;
    const number = pictures.push({ caption: cause, source: `data:image/jpeg;base64,${screenshot}` }) - 1;
    const verdict = run.log[index + 1]?.kind;
    const className = verdict === "error" || verdict === "warning" ? verdict : "";
    const image = make("img", { src: pictures[number].source, alt: `The page after step ${index + 1}` });
    byId("strip").append(make("button", { className, onclick: () => enlarge(number) }, image, make("small", {}, `${index + 1}. ${cause}`)));
  }
  byId("no-pictures").textContent = pictures.length > 0 ? "" : whyNoPictures(run);
  byId("made-up").hidden = run.log.length === 0;
}

/** @param {Run} run */
function whyNoPictures({ log, isSkipped, diagnostics }) {
  if (log.length === 0 && isSkipped) return "This was not played, so it has no log.";
  if (log.length === 0) return "This has no log. It was found in the short samples with which auic learns how the page works, or before anything was typed.";
  if (!diagnostics.some(({ severity }) => severity === "error" || severity === "warning")) return "Screenshots are kept only where something was found.";
  return "There are no screenshots, since they could show a login or a secret, or because the page had stopped answering.";
}

/** @param {LogLine} line */
function drawLine({ kind, text, detail }) {
  const words = [make("b", {}, SUBJECTS[kind]), make("span", {}, ...withCode(text))];
  if (!detail) return make("li", { className: kind }, make("p", {}, ...words));
  const start = make("small", {}, text === "showed" ? detail.replaceAll("\n", " · ") : "");
  const whole = make("pre", { tabIndex: 0 }, detail.replaceAll("\n\n", "\n").trimEnd());
  const details = make("details", { open: kind === "agent" }, make("summary", {}, ...words, start), whole);
  return make("li", { className: kind }, details);
}

/** @param {number} number */
function enlarge(number) {
  enlarged = number;
  const { caption, source } = pictures[number];
  const hint = make("small", {}, `${number + 1} of ${pictures.length}. The arrow keys show the others, and Escape closes this.`);
  dialog.replaceChildren(make("img", { src: source, alt: "The page" }), make("p", {}, caption, " ", hint));
  if (!dialog.open) dialog.showModal();
}
