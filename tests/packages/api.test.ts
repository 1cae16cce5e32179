import { expect, onTestFinished, test } from "vitest";
import { type AgentUiConformanceReport, check, serve } from "auic";

test("a spec that holds passes, and one that does not resolves with its finding", async () => {
  const reports: AgentUiConformanceReport[] = await check(["chat.aui"]);
  expect(reports.map(({ fixtureId, passed }) => [fixtureId, passed])).toEqual([
    ["an answer", true],
    ["a wrong hope", false],
  ]);
  expect(reports[1].diagnostics[0]).toMatchObject({ rule: "expect_failed", severity: "error", file: "chat.aui" });
});

test("options become flags", async () => {
  expect(await check("chat.aui", { filter: "an answer", denyWarnings: true, compare: false, jobs: undefined })).toHaveLength(1);
});

test("what cannot be run rejects with auic's words", async () => {
  await expect(check("--lost.aui")).rejects.toThrow("does not exist");
  await expect(serve("lost.aui")).rejects.toThrow("does not exist");
});

test("a server stops when it is told to", async () => {
  const agent = await serve("chat.aui#1");
  onTestFinished(agent.stop);
  await agent.stop();
  await expect(fetch(agent.url)).rejects.toThrow();
});
