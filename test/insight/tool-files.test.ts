import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

test("each file in insight/tools exports only its tool, and imports no other", async () => {
  const files = readdirSync("src/insight/tools");
  expect(files.length).toBeGreaterThanOrEqual(10);
  for (const file of files) {
    const exported = await import(`../../src/insight/tools/${file}`);
    expect(Object.keys(exported), file).toEqual(["default"]);
    expect(exported.default.name).toBe(`fabric_${file.replace(".ts", "").replaceAll("-", "_")}`);
    expect(readFileSync(`src/insight/tools/${file}`, "utf8"), file).not.toMatch(/from "(\.\/|\.\.\/tools\/)/);
  }
});
