// Links, reload and Back in Firefox.

import assert from "node:assert/strict";
import puppeteer from "puppeteer-core";
import { installed, report } from "./browser.js";

const browser = await puppeteer.launch({ browser: "firefox", executablePath: installed("firefox-esr") });
try {
  const page = await browser.newPage();
  await page.setViewport({ width: 1440, height: 1000 });
  const shows = (selector, text) =>
    page.waitForFunction((selector, text) => document.querySelector(selector)?.checkVisibility() && document.querySelector(selector).innerText.includes(text), {}, selector, text);
  const previews = (selector) =>
    page.waitForFunction((selector) => document.querySelector("#preview").contentDocument.querySelector(selector), {}, selector);

  await page.goto(report);
  await shows("#verdict", "causes");
  await page.click("#runs a[title='specs/hitl-action.aui']");
  await shows("#position", "of 13");
  await previews("[data-action-decision=approve]");
  const entries = await page.evaluate(() => history.length);
  for (const key of ["Home", "ArrowDown", "ArrowRight"]) await page.keyboard.press(key);
  await shows("#position", "Event 3 of 13");
  assert.equal(await page.evaluate(() => history.length), entries);

  const link = await page.evaluate(() => location.href);
  await page.reload();
  await shows("#position", "Event 3 of 13");
  await previews(".agent-process-entry");
  await page.click("#runs a[title='long.json']");
  await shows("#position", "of 10000");
  await page.evaluate(() => history.back());
  await shows("#position", "Event 3 of 13");
  await page.evaluate(() => history.back());
  await shows("#verdict", "causes");

  await page.goto("about:blank");
  await page.goto(link);
  await shows("#position", "Event 3 of 13");
} finally {
  await browser.close();
}
