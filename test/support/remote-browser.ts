import type { Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { launchBrowser } from "./browser.ts";
import type { Application } from "./remote-core.ts";

/** A page in a new browser. The test fails if a page's own content breaks its content policy. */
export async function openPage(viewport = { width: 1000, height: 800 }): Promise<Page> {
  const browser = await launchBrowser();
  const violations: string[] = [];
  onTestFinished(async () => {
    await browser.close();
    expect(violations).toEqual([]);
  });
  const page = await browser.newPage({ viewport });
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && violations.push(message.text()));
  return page;
}

export async function signInOn(page: Page, { clientId, clientSecret }: Application): Promise<void> {
  await page.getByLabel("Client id").fill(clientId);
  await page.getByLabel("Client secret").fill(clientSecret);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByRole("button", { name: "Sign out" }).waitFor();
}
