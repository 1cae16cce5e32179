import { expect, test } from "@playwright/test";
import { serve } from "auic";

test.use({ launchOptions: { executablePath: process.env.CHROMIUM } });

test("the answer is shown while it streams", async ({ page }) => {
  const agent = await serve("chat.aui#an answer", { hold: "step-2" });
  await page.route("**/api/chat", (route) => route.continue({ url: agent.url }));
  await page.goto(process.env.CHAT_PAGE!);
  await page.getByRole("textbox").fill("When does the train leave?");
  await page.keyboard.press("Enter");
  await expect(page.getByText("The night train")).toBeVisible();
  await expect(page.getByText("leaves at")).toBeHidden();

  expect(await agent.step()).toEqual({ after: "step-3", held: true });
  await expect(page.getByText("leaves at")).toBeVisible();
  await agent.release();
  await expect(page.getByText("eight")).toBeVisible();
  await agent.stop();
});
