import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseAst } from "vitest/node";

/** A comment `// Guard: <name>.` in the source, and the code that it stands above. */
export interface Mark {
  name: string;
  file: string;
  start: number;
  end: number;
}

interface Node {
  type: string;
  start: number;
  end: number;
  test?: Node;
  argument?: Node;
  declarations?: { init: Node }[];
  callee?: { property?: Node };
}

function* nodesIn(value: unknown): Generator<Node> {
  if (typeof value !== "object" || value === null) return;
  if ("type" in value) yield value as Node;
  for (const child of Object.values(value)) yield* nodesIn(child);
}

/** A link of a method chain, the condition of an `if`, the value of a `const` or a `return`, or else the whole statement. */
function markedCode(nodes: Node[], position: number): { start: number; end: number } | undefined {
  const link = nodes.find(({ callee }) => callee?.property?.start === position + 1);
  if (link) return { start: position, end: link.end };
  const statement = nodes.find(({ start }) => start === position);
  if (statement?.type === "ReturnStatement") return statement.argument;
  return statement?.test ?? statement?.declarations?.[0]?.init ?? statement;
}

export function marksIn(file: string, source: string): Mark[] {
  const comments = [...source.matchAll(/\/\/ Guard: (.*?)\.?\r?\n\s*/g)];
  if (comments.length === 0) return [];
  const nodes = [...nodesIn(parseAst(source, { lang: file.endsWith("x") ? "tsx" : "ts" }).body)];
  return comments.map(({ 0: comment, 1: name = "", index }) => {
    const code = markedCode(nodes, index + comment.length);
    if (!code) throw new Error(`The mark "${name}" in ${file} stands above no statement.`);
    return { name, file, start: code.start, end: code.end };
  });
}

export function allMarks(): Mark[] {
  return readdirSync("src", { recursive: true, encoding: "utf8" })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => resolve("src", file))
    .flatMap((file) => marksIn(file, readFileSync(file, "utf8")));
}
