import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";

/**
 * Each typo is planted at the first match in a folder. The patterns hold Fabric's names and our published ones, so
 * that renaming a file or a variable does not break them. Their group is the word that gets misspelt.
 */
const TYPOS: [what: string, folder: string, pattern: RegExp][] = [
  ["a body field", "resources", /body: \{ (filter)\b/],
  ["a body field in a field map", "resources", /purchase_order_number: "\/order\/(purchaseOrderNumber)"/],
  ["a body field in a list's field map", "resources", /"\/(registeredUsers)"/],
  ["a spec field in a field map", "resources", /\b(metro_code): "\/location\/metroCode"/],
  ["a reply field", "resources", /\.(equinixAsn)\b/],
  ["a reply field in a column", "resources", /\("\/(ipv4Address)"\)/],
  ["a path parameter", "resources", /path: \{ (connectionId)\b/],
  ["a property that a search filters on", "resources", /stream_uuid: "\/(streamUuid)"/],
  ["a suggested spec field", "insight", /"service_token_update",[^;]*?\b(expiration_date_time)\b/],
  ["an error code", "change", /"(check_failed)"/],
];

const copy = mkdtempSync(join(tmpdir(), "typos-"));
const planted = new Map<string, string>();
let unplanted: ReturnType<typeof typeCheck>;
let errors: string[];

function typeCheck() {
  const tsc = resolve("node_modules/typescript/bin/tsc");
  return spawnSync(process.execPath, [tsc, "--pretty", "false"], { cwd: copy, encoding: "utf8" });
}

/** Each goes into a file of its own, so that one run of the compiler tells them apart. */
function plant(what: string, folder: string, pattern: RegExp) {
  for (const name of readdirSync(join(copy, "src", folder), { recursive: true, encoding: "utf8" }).sort()) {
    const file = `src/${folder}/${name.replaceAll("\\", "/")}`;
    if (!file.endsWith(".ts") || [...planted.values()].includes(file)) continue;
    const text = readFileSync(join(copy, file), "utf8");
    const end = new RegExp(pattern, "d").exec(text)?.indices?.[1][1];
    if (end === undefined) continue;
    writeFileSync(join(copy, file), `${text.slice(0, end)}x${text.slice(end)}`);
    planted.set(what, file);
    return;
  }
}

beforeAll(() => {
  for (const name of ["src", "package.json", "tsconfig.json"]) cpSync(name, join(copy, name), { recursive: true });
  symlinkSync(resolve("node_modules"), join(copy, "node_modules"), "junction");
  unplanted = typeCheck();
  for (const typo of TYPOS) plant(...typo);
  errors = typeCheck()
    .stdout.split("\n")
    .filter((line) => line.startsWith("src/"));
}, 180_000);

afterAll(() => rmSync(copy, { recursive: true }));

test("the source passes the type check", () => {
  expect(unplanted).toMatchObject({ status: 0, stdout: "" });
});

test.each(TYPOS)("a typo in %s fails it", (what) => {
  expect(planted.get(what), "Its pattern matches nothing").toBeDefined();
  expect(errors.map((error) => error.split("(")[0])).toContain(planted.get(what));
});
