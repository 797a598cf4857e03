import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** Suites that need a browser skip when this is undefined. */
export const CHROMIUM =
  process.env.CHROMIUM_PATH ??
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((directory) => [join(directory, "chromium"), join(directory, "chromium-browser")])
    .find((path) => existsSync(path));

export function launchBrowser() {
  return chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic", "--disable-sync"] });
}
