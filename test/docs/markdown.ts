import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const markdownIn = (folder: string, recursive: boolean) =>
  readdirSync(folder, { recursive, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name));

export const PAGES = [...markdownIn(".", false), ...markdownIn("docs", true), ...markdownIn("plugin", true)];

/** Git can check files out with CRLF. */
export const textOf = (page: string) => readFileSync(page, "utf8").replaceAll("\r\n", "\n");

const FENCED = /^ *```(\w*)\n(.*?)^ *```$/gms;

export const proseOf = (page: string) => textOf(page).replace(FENCED, "");

export const blocksOf = (page: string, language: string) =>
  [...textOf(page).matchAll(FENCED)].filter((block) => block[1] === language).map((block) => block[2]);
