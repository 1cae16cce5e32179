// Uses a report as a reader would. The second argument names the part to try.

import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { installed, report } from "./browser.js";

const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
const browser = await chromium.launch({ executablePath: installed("chromium"), args });
const page = await browser.newPage({ offline: true, viewport: { width: 1440, height: 1000 } });
const troubles = [];
page.on("pageerror", (error) => troubles.push(error));
page.on("request", (request) => request.url().startsWith("file:") || troubles.push(request.url()));
const frame = page.frameLocator("#preview");
const text = (selector) => page.locator(selector).innerText();
const shows = (selector, wanted) => page.locator(selector, { hasText: wanted }).first().waitFor();
const listed = () => page.locator("#runs a").allInnerTexts();
const marks = () => page.locator("#runs tr:has([aria-current]) td").allInnerTexts();

async function open(id) {
  await page.locator("#runs").getByRole("link", { name: id, exact: true }).press("Enter");
  await shows("#name", id);
}

async function goToEventOf(rule) {
  const finding = page.locator("#findings details", { has: page.locator("b", { hasText: rule }) }).first();
  if ((await finding.getAttribute("open")) === null) await finding.locator("summary").press("Enter");
  await finding.getByRole("button", { name: "Go to the event" }).press("Enter");
}

async function overviewAndFilters() {
  assert.match(await text("header"), /auic check specs[^]*the built-in reference[^]*20\d\d-\d\d-\d\d/);
  await shows("#verdict", /^\d+ causes$/);
  const all = await listed();
  await page.getByLabel("Only failures").check();
  assert.deepEqual((await listed()).sort(), ["broken", "hitl-action", "hostile", "many", "repaired", "twice"]);
  await page.getByLabel("Rule").selectOption("duplicate_event_id");
  assert.deepEqual(await listed(), ["twice"]);
  await page.reload();
  assert.deepEqual(await listed(), ["twice"]);
  await page.getByRole("button", { name: "Clear filters" }).click();
  assert.deepEqual(await listed(), all);
  await page.locator("#categories button", { hasText: "secret_leak_risk" }).click();
  assert.deepEqual(await listed(), ["hostile", "repaired"]);
  await page.getByRole("button", { name: "Clear filters" }).click();
  await page.locator("#search").fill("hitl-a");
  assert.ok((await listed()).includes("hitl-action") && (await listed()).length < 4);
  await page.locator("#search").fill("word7777");
  await page.locator("#matches a").click();
  await shows("#position", "Event 7778 of 10000");
  await page.getByRole("button", { name: "Clear filters" }).click();
}

async function stepsAndHistory() {
  await open("hitl-action");
  await shows("#position", "of 13");
  assert.deepEqual(await marks(), ["✓", "✓", "", "✓", "✓", "✓", "✕"]);
  const entries = await page.evaluate(() => history.length);
  await page.keyboard.press("Home");
  await page.keyboard.press("ArrowDown");
  await shows("#position", "Event 2 of 13");
  await page.getByRole("button", { name: "Go to the event" }).first().press("Enter");
  await shows("#changes", '"running" → "waiting"');
  await frame.locator("[data-touched] [data-action-decision=approve]").waitFor();
  assert.match(await text("#graph"), /call-pay tool, blocked/);
  await page.keyboard.press("ArrowRight");
  await frame.locator("[data-action-resolved=true]").first().waitFor();
  assert.equal(await page.evaluate(() => history.length), entries);

  const place = await text("#position");
  await page.waitForURL(new RegExp(`event=${place.split(" ")[1]}`));
  await page.reload();
  await shows("#position", place);
  await open("many");
  await page.goBack();
  await shows("#position", place);
  await page.locator("#changes").focus();
  await page.keyboard.press("Tab");
  assert.equal(await page.evaluate(() => document.activeElement.id), "preview");
}

async function findings() {
  await open("many");
  assert.equal(await text("#counts"), "30 errors");
  await page.locator("#findings").evaluate((box) => (box.scrollTop = 200));
  await open("twice");
  await page.goBack();
  await shows("#name", "many");
  assert.equal(await page.locator("#findings").evaluate((box) => box.scrollTop), 0);
  await goToEventOf("missing_field");
  await shows("#caveat", "became no event");

  await open("twice");
  await goToEventOf("duplicate_event_id");
  await shows("#event", "the second");
  await open("repaired");
  await goToEventOf("secret_by_shape");
  await shows("#caveat", "never arrived");
  await shows("#event", "was missed");
  await open("broken");
  assert.deepEqual(await marks(), ["✕", "–", "", "–", "–", "–", "–"]);
}

async function hostileText() {
  await open("hostile");
  await frame.locator(".agent-message-part p", { hasText: "</script><img" }).waitFor();
  assert.equal((await page.locator("img, i").count()) + (await frame.locator("img, i").count()), 0);
  assert.equal(await page.title(), "hostile · auic report");
}

async function longStream() {
  await open("long");
  await shows("#position", "Event 10000 of 10000");
  await shows("#changes", /toolCalls.calls\[0\][^]*running. → .failed/);
  await frame.locator("[data-touched][data-tool-call-id=c0].failed").waitFor();
  await shows("#graph .touched", "c0");
  await page.keyboard.press("ArrowUp");
  await frame.locator("[data-touched]", { hasText: /word9997 word9998 $/ }).first().waitFor();
  assert.ok((await page.locator("*").count()) < 2000);
}

async function narrowAndDark() {
  await page.setViewportSize({ width: 900, height: 700 });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.getByRole("link", { name: "Overview" }).click();
  await open("text-basic");
  assert.ok((await page.locator("#name").boundingBox()).y < 300);
  await frame.locator(".agent-message-part").first().waitFor();
  assert.equal(await frame.locator("body").evaluate((body) => getComputedStyle(body).backgroundColor), "rgb(27, 32, 41)");
}

async function addressOfAFinding() {
  await open("many");
  await page.locator("#findings summary").nth(4).click();
  await page.waitForURL(/finding=5&event=5/);
  await page.reload();
  await shows("#position", "Event 5 of");
  assert.deepEqual(await page.locator("#findings details").evaluateAll((all) => all.flatMap((it, at) => (it.open ? [at] : []))), [4]);
}

async function findingAnEvent() {
  await open("long");
  await page.locator("#slider").fill("8999");
  await shows("#position", "Event 9000 of");
  await page.locator("#find").fill("tool.started");
  await shows("#position", "Event 9001 of");
  await shows("#events", "… 30 earlier events");
  await page.locator("#find").fill("word1");
  await shows("#events", /… [\d,]+ earlier events/);
  await page.locator("#find").fill("");
  await page.locator("#events .more").last().click();
  await shows("#events .more", "later events");
}

async function onAPhone() {
  await page.setViewportSize({ width: 375, height: 667 });
  await page.goto(report);
  assert.ok((await page.locator("header").boundingBox()).height < 220);
  await shows("#owners", /Errors by owner: .* \d+/);
  await page.locator("#warnings li a").first().waitFor();
  const link = page.locator("#causes li a").last();
  await link.scrollIntoViewIfNeeded();
  const scrolled = await page.evaluate(() => scrollY);
  await link.click();
  const notes = page.locator("#findings [open] .notes");
  assert.ok(await notes.evaluate((it) => it.scrollWidth <= it.clientWidth && it.innerText.includes("help:")));
  await page.goBack();
  assert.ok(scrolled > 300);
  await page.waitForFunction((wanted) => scrollY === wanted, scrolled);
}

/** The page hides a status of 500. */
async function chatPage() {
  assert.doesNotMatch(await text("body"), /runtime-ui\b.*\bOwner|Transport|Replay|\d fixture/);
  await open("the server fails before any stream begins");
  const log = await text("#lines");
  assert.match(log, /The person\s+typed "Zhello Zthere"[^]*The page\s+sent a request[^]*status 500, and no stream[^]*Error\s+after[^]*"type":"text-delta"/);
  assert.ok(!(await page.locator("#stepper").isVisible()));
  await shows("#made-up", "are made up");
  await page.locator("#lines summary", { hasText: "sent a request" }).first().click();
  await shows("#lines pre", '"trigger": "submit-message"');

  assert.ok((await page.locator("#strip img").count()) >= 3);
  await page.locator("#strip button.error").first().click();
  assert.ok((await page.locator("#enlarged img").boundingBox()).width > 700);
  await page.keyboard.press("Escape");
  await open("two plain turns");
  await shows("#no-pictures", "only where something was found");
}

/** The view leaves out each title of the timeline. */
async function view() {
  await page.locator("#causes li").getByRole("link").first().click();
  await page.frameLocator("#reference-preview").locator(".agent-process-entry", { hasText: "Odd" }).waitFor();
  assert.doesNotMatch(await frame.locator(".agent-process-timeline").innerText(), /Odd/);
}

/** The target ignores a repair, so it has the same text before and after it. */
async function repair() {
  await page.locator("#search").fill("ignored finalReadModel");
  await open("stream-repair");
  await page.locator("#find").fill("snapshot");
  await shows("#events [aria-current]", "snapshot");
  await shows("#changes thead", "Target");
  assert.equal(await page.locator("#changes td:nth-child(2) del", { hasText: "line 4" }).count(), 0);
}

/** The target changes the title of one event, 350 events in. */
async function target() {
  await page.locator("#causes li", { hasText: "timeline" }).getByRole("link").click();
  await shows("#position", "Event 350 of 400");
  assert.deepEqual(await page.locator("#changes thead th").allInnerTexts(), ["Field", "Target", "Reference"]);
  assert.match(await text("#changes .failing:has-text('timeline')"), /timeline\[349\].title\s+"Odd!"\s+"Odd"/);
  await shows("#renderer", "the target");
  await frame.locator(".agent-process-entry[data-touched]").waitFor();
  assert.match(await frame.locator(".agent-process-entry[data-touched]").innerText(), /\sOdd!/);
  assert.equal(await frame.locator("img").count(), 350);
  assert.equal(await page.evaluate(() => document.title.includes("owned")), false);
}

const PARTS = { reference: [overviewAndFilters, stepsAndHistory, findings, hostileText, longStream, addressOfAFinding, findingAnEvent, narrowAndDark, onAPhone], target: [target], view: [view], repair: [repair], page: [chatPage] };
try {
  await page.goto(report);
  for (const part of PARTS[process.argv[3]]) await part();
} finally {
  await browser.close();
}
assert.deepEqual(troubles, []);
