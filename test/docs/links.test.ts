import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PAGES, proseOf, textOf } from "./markdown.ts";

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(page: string): string[] {
  return [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w\- ]/g, "")
      .replaceAll(" ", "-"),
  );
}

const LINKS = PAGES.flatMap((page) =>
  [...proseOf(page).matchAll(/(?:\]\(|src=")(?!https?:)([^)"\s]+)/g)].map(([, link]) => {
    const [path, anchor] = link.split("#");
    return { page, link, anchor, file: path ? join(dirname(page), path) : page };
  }),
);

test("every relative link and anchor in the Markdown resolves", () => {
  expect(LINKS.length).toBeGreaterThan(100);
  const broken = LINKS.filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)));
  expect(broken.map(({ page, link }) => `${page}: ${link}`)).toEqual([]);
});

test("every page and picture of the manual is linked to from another page", () => {
  const files = readdirSync("docs", { recursive: true, encoding: "utf8" }).filter((name) => /\.(md|png)$/.test(name));
  expect(files).toContain("getting-started.md");
  const linked = new Set(LINKS.filter(({ page, file }) => page !== file).map(({ file }) => file));
  expect(files.filter((name) => !linked.has(join("docs", name)))).toEqual([]);
});

test("every page that a message, comment or script names exists", () => {
  const sources = ["src", "scripts", "bench/rig", "bench/sections"]
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)))
    .filter((file) => /\.tsx?$/.test(file));
  const named = [...sources, "bench/main.ts", "compose.yaml"].flatMap((source) =>
    [...textOf(source).matchAll(/\bdocs\/[\w/-]+\.md/g)].map(([page]) => ({ source, page })),
  );
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter(({ page }) => !existsSync(page))).toEqual([]);
});
