// Uses the HTML report that the first argument names, as a reader would.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const executablePath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
const browser = await chromium.launch({ executablePath, args });
const page = await browser.newPage({ offline: true, viewport: { width: 1440, height: 1000 } });
const troubles = [];
page.on("pageerror", (error) => troubles.push(error));
page.on("request", (request) => request.url().startsWith("file:") || troubles.push(request.url()));
await page.goto(pathToFileURL(process.argv[2]).href);
const [frame, text] = [page.frameLocator("#preview"), (selector) => page.locator(selector).innerText()];
const open = (id) => page.getByRole("button", { name: id, exact: true }).last().press("Enter");

await open("hitl-action");
assert.deepEqual(await page.locator("tr:has([aria-current]) td").allInnerTexts(), ["✓", "✓", "", "✓", "✓", "✓", "✕"]);
assert.match(await text("#diagnostics pre"), /specs\/hitl-action.aui:\d+[^]*fixtures\/hitl-action.json:\d+/);
await page.locator("#diagnostics summary").press("Enter");
assert.equal(await page.locator("#diagnostics pre").isVisible(), false);
await page.locator("#diagnostics summary").press("Enter");

await page.keyboard.press("Home");
assert.equal(await text("#position"), "Event 1 of 13");
await page.getByRole("button", { name: "Go to the event" }).press("Enter");
assert.match(await text("#changes"), /runtime.status\s+"running" → "waiting"/);
await frame.locator("[data-action-decision=approve]").waitFor();
assert.match(await text("#graph"), /call-pay tool, blocked/);
await page.keyboard.press("ArrowRight");
await frame.locator("[data-action-resolved=true]").waitFor();

await open("hostile");
await frame.locator(".agent-message-part p", { hasText: "</script><img" }).waitFor();
assert.equal((await page.locator("img, i").count()) + (await frame.locator("img, i").count()), 0);
assert.equal(await page.locator("#preview").getAttribute("sandbox"), "");
assert.equal(await page.title(), "auic report");

await open("long");
await page.keyboard.press("ArrowLeft");
assert.equal(await text("#position"), "Event 9999 of 10000");
await frame.locator(".agent-message-part", { hasText: /9997 9998 $/ }).waitFor();
assert.ok((await page.locator("*").count()) < 2000);

await browser.close();
assert.deepEqual(troubles, []);
