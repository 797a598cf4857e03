import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";

const FILES = readdirSync("src", { recursive: true, encoding: "utf8" })
  .map((file) => file.replaceAll("\\", "/"))
  .filter((file) => /\.tsx?$/.test(file))
  .map((file) => ({ file, text: readFileSync(`src/${file}`, "utf8") }));

// Type-only and lazy imports count too.
const IMPORTS = FILES.flatMap(({ file, text }) =>
  [...text.matchAll(/(?:from |import\(|import )"([^"]+)"/g)].map(([, target]) => ({
    file,
    target: target.startsWith(".") ? posix.join(posix.dirname(file), target) : `package:${target}`,
  })),
);
const LOCAL_IMPORTS = IMPORTS.filter(({ target }) => /\.tsx?$/.test(target));

const folderOf = (path: string) => path.split("/")[0];
const importersOf = (target: RegExp) =>
  [...new Set(IMPORTS.filter((each) => target.test(each.target)).map(({ file }) => folderOf(file)))].sort();
const filesWith = (pattern: RegExp, folders?: string[]) =>
  FILES.filter(({ file, text }) => (!folders || folders.includes(folderOf(file))) && pattern.test(text))
    .map(({ file }) => file)
    .sort();

// A folder imports only from those after it.
const LAYERS =
  "cli server mcp export view web insight broker auth network resources change query policy pricing store fabric util".split(
    " ",
  );
const ABOVE_RESOURCES = LAYERS.slice(0, LAYERS.indexOf("resources"));

test("imports point down, and the simulator stands alone", () => {
  expect(LOCAL_IMPORTS.length).toBeGreaterThan(100);
  const wrong = LOCAL_IMPORTS.filter(({ file, target }) => {
    const [from, to] = [folderOf(file), folderOf(target)];
    if (from === "simulator") return to !== "simulator";
    if (to === "simulator") return from !== "cli" && from !== "server";
    return !LAYERS.includes(from) || LAYERS.indexOf(to) < LAYERS.indexOf(from);
  });
  expect(wrong).toEqual([]);
});

function cyclesIn(imports: { file: string; target: string }[]): string[] {
  const cycles: string[] = [];
  const finished = new Set<string>();
  function visit(file: string, trail: string[]) {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(" > "));
    if (trail.includes(file) || finished.has(file)) return;
    for (const { target } of imports.filter((each) => each.file === file)) visit(target, [...trail, file]);
    finished.add(file);
  }
  for (const { file } of imports) visit(file, []);
  return cycles;
}

test("no file is in an import cycle", () => {
  expect(cyclesIn(LOCAL_IMPORTS)).toEqual([]);
  expect(cyclesIn([...LOCAL_IMPORTS, { file: "util/json.ts", target: "util/failure.ts" }])).toHaveLength(1);
});

test("nothing above resources/ asks for a raw reply or reads one", () => {
  const asks =
    /(estate|reader|Estate\(.*\))\s*\.(read|scan|page|recounted)\b|\b(readRaw|startProbe|scanPages|lookUp)\(|(?<!d3-)\bSelection\b/i;
  expect(filesWith(asks, ["resources"]).length).toBeGreaterThan(5);
  expect(filesWith(asks, ABOVE_RESOURCES)).toEqual([]);
  const readers = importersOf(/^fabric\/(reply|generated\/replies)\.ts$/);
  expect(readers).toContain("resources");
  expect(readers.filter((folder) => ABOVE_RESOURCES.includes(folder))).toEqual([]);
});

test("what knows about Fabric reads fields by their typed names, and not by string paths", () => {
  const byPath = /\b(textAt|numberAt|numbersAt|listAt|flagAt)\(/;
  expect(filesWith(byPath, ["query"]).length).toBeGreaterThan(0);
  expect(filesWith(byPath, ["export", "view", "web", "insight", "broker", "network", "resources", "pricing"])).toEqual(
    [],
  );
});

test("an exported type's name has one meaning", () => {
  const declared = FILES.filter(({ file }) => !/^simulator|generated/.test(file)).flatMap(({ file, text }) =>
    [...text.matchAll(/^export (?:interface|type|class) (\w+)/gm)].map(([, name]) => ({ name, file })),
  );
  expect(declared.length).toBeGreaterThan(100);
  const repeated = declared.filter((one) => declared.some((other) => other !== one && other.name === one.name));
  expect(repeated.map(({ name, file }) => `${name} ${file}`).sort()).toEqual([]);
});

test("only the broker holds the writer, and only fabric/ the transport", () => {
  expect(importersOf(/^fabric\/client\/writer\.ts$/)).toEqual(["broker"]);
  expect(importersOf(/^fabric\/client\/(transport|endpoint|tokens)\.ts$/)).toEqual(["fabric"]);
  expect(importersOf(/^fabric\/client\/prober\.ts$/)).toEqual(["resources"]);
  // Others hold an Endpoint to make accounts with, and could send anything through it.
  expect(filesWith(/endpoint\s*\.send\(/i)).toEqual(
    ["token-service", "tokens", "transport"].map((name) => `fabric/client/${name}.ts`),
  );
  expect(filesWith(/\bwriter\.send\(|Writer\(\w+\)\.send\(/)).toEqual(["broker/execute/send.ts"]);
});

test("MCP is known only at the edges, and the environment only in cli/", () => {
  expect(importersOf(/^package:@modelcontextprotocol\/(?!ext-apps)/)).toEqual(["cli", "mcp", "server"]);
  expect(filesWith(/@modelcontextprotocol\/ext-apps/)).toEqual(["view/browser/app.tsx", "view/browser/host-reader.ts"]);
  expect(filesWith(/process\.(env|argv)/).filter((file) => folderOf(file) !== "cli")).toEqual([]);
});
