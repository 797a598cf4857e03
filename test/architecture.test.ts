import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";

const FILES = readdirSync("src", { recursive: true, encoding: "utf8" })
  .map((file) => file.replaceAll("\\", "/"))
  .filter((file) => /\.tsx?$/.test(file))
  .map((file) => ({ file, text: readFileSync(`src/${file}`, "utf8") }));

const IMPORTS = FILES.flatMap(({ file, text }) =>
  [...text.matchAll(/(?:from |import\(|import )"([^"]+)"/g)].map(([, target]) => ({
    file,
    target: target.startsWith(".") ? posix.join(posix.dirname(file), target) : `package:${target}`,
  })),
);

const folderOf = (path: string) => path.split("/")[0];
const importersOf = (target: RegExp) =>
  [...new Set(IMPORTS.filter((each) => target.test(each.target)).map(({ file }) => folderOf(file)))].sort();

// A folder imports from its own layer or a later one.
const LAYERS = [
  ["cli"],
  ["mcp", "web"],
  ["insight", "broker", "auth"],
  ["analysis", "pricing", "policy"],
  ["estate"],
  ["fabric", "store"],
  ["text"],
];
const layerOf = (path: string) => LAYERS.findIndex((layer) => layer.includes(folderOf(path)));

test("imports point one way, and the simulator stands alone", () => {
  const local = IMPORTS.filter(({ target }) => /\.tsx?$/.test(target));
  expect(local.length).toBeGreaterThan(100);
  const wrong = local.filter(({ file, target }) => {
    if (folderOf(file) === "simulator") return folderOf(target) !== "simulator";
    return folderOf(target) === "simulator"
      ? folderOf(file) !== "cli"
      : layerOf(file) === -1 || layerOf(target) < layerOf(file);
  });
  expect(wrong).toEqual([]);
});

test("only the broker holds the writer, and only fabric/ the transport", () => {
  expect(importersOf(/^fabric\/writer\.ts$/)).toEqual(["broker"]);
  expect(importersOf(/^fabric\/(transport|http|tokens)\.ts$/)).toEqual(["fabric"]);
  expect(importersOf(/^fabric\/prober\.ts$/)).toEqual(["mcp"]);
  // Others hold an Endpoint to make accounts with, and could send anything through it.
  const direct = FILES.filter(({ text }) => /endpoint\s*\.send\(/i.test(text)).map(({ file }) => file);
  expect(direct.sort()).toEqual(["fabric/tokens.ts", "fabric/transport.ts"]);
  const senders = FILES.filter(({ text }) => /\bwriter\.send\(|Writer\(\w+\)\.send\(/.test(text));
  expect(senders.map(({ file }) => file)).toEqual(["broker/send.ts"]);
});

test("MCP is known only at the edges, and the environment only in cli/", () => {
  expect(importersOf(/^package:@modelcontextprotocol/)).toEqual(["cli", "mcp"]);
  expect(
    FILES.filter(({ file, text }) => /process\.(env|argv)/.test(text) && folderOf(file) !== "cli").map(
      ({ file }) => file,
    ),
  ).toEqual([]);
});
