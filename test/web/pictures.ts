import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect } from "vitest";

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 844 };

/** Checks that the page fits a phone. Set PICTURES_DIR to keep it at both sizes, light and dark. */
export async function pictureOf(page: Page, name: string) {
  for (const [size, viewport] of Object.entries({ phone: PHONE, desktop: DESKTOP })) {
    await page.setViewportSize(viewport);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(viewport.width);
    for (const colorScheme of process.env.PICTURES_DIR ? (["dark", "light"] as const) : []) {
      await page.emulateMedia({ colorScheme });
      const path = join(process.env.PICTURES_DIR!, `${name}-${size}-${colorScheme}`);
      await page.screenshot({ path: `${path}.png` });
      await page.screenshot({ path: `${path}-whole.png`, fullPage: true });
    }
  }
}
