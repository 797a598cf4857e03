import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

test("each file in insight/tools exports only its tool, and imports no other", async () => {
  const files = readdirSync("src/insight/tools");
  expect(files.length).toBeGreaterThanOrEqual(10);
  for (const file of files) {
    const name = file.replace(".ts", "");
    const exported = await import(`../../src/insight/tools/${name}.ts`);
    expect(Object.keys(exported), file).toEqual(["default"]);
    expect(exported.default.name).toBe(`fabric_${name.replaceAll("-", "_")}`);
    expect(readFileSync(`src/insight/tools/${file}`, "utf8"), file).not.toMatch(/from "(\.\/|\.\.\/tools\/)/);
  }
});
