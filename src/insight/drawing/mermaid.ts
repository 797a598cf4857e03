import { visible } from "../../util/escape.ts";

const LONGEST_LINE = 40;

export type Mark = "fault" | "waiting";

export interface Node {
  key: string;
  lines: string[];
  shape: keyof typeof SHAPES;
  /** The title of the box that it is drawn in. */
  group?: string;
  mark?: Mark;
}

export interface Edge {
  from: string;
  to: string;
  lines: string[];
  isDotted?: boolean;
  mark?: Mark;
}

export interface Graph {
  layout: keyof typeof OPENINGS;
  nodes: Node[];
  edges: Edge[];
}

const SHAPES = { box: ["[", "]"], round: ["([", "])"], hexagon: ["{{", "}}"], framed: ["[[", "]]"] };
const COLOURS: Record<Mark, { line: string; fill: string }> = {
  fault: { line: "#c62828", fill: "#ffebee" },
  waiting: { line: "#b26a00", fill: "#fff3e0" },
};
// Mermaid reads a label as Markdown and HTML, and looks for directives, icons, maths and keywords inside it. Its own
// placeholders for entities are written with ° and ¶.
const NOT_PLAIN = /[!-+/:-@[-`{-~°¶]|^[ -]|(?<=^\d+)\.(?= |$)|(?<=direction)\s|(?<=www)\./gi;
const OPENINGS = {
  across: ["flowchart LR"],
  // For boxes that hold lists. Left to itself Mermaid wraps a line after two or three words.
  down: ["---", "config: {flowchart: {wrappingWidth: 300}}", "---", "flowchart TB"],
};

export function shortened(text: string, length: number): string {
  const characters = [...text];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}

/** Anybody's text as a line that Mermaid can only show. */
const lineText = (line: string) =>
  shortened(visible(line), LONGEST_LINE).replace(NOT_PLAIN, (character) => `#${character.charCodeAt(0)};`);

const label = (lines: string[]) => `"${lines.map(lineText).join("<br>") || " "}"`;

export function mermaidOf({ layout, nodes, edges }: Graph): string {
  const ids = new Map(nodes.map(({ key }, index) => [key, `n${index}`]));
  const nodeText = ({ key, lines, shape, mark }: Node) =>
    `${ids.get(key)}${SHAPES[shape].join(label(lines))}${mark ? `:::${mark}` : ""}`;
  const groups = [...new Set(nodes.map(({ group }) => group))];
  const boxes = groups.flatMap((group, index) => {
    const inside = nodes.filter((node) => node.group === group).map(nodeText);
    return group === undefined
      ? inside
      : [`subgraph g${index}[${label([group])}]`, ...inside.map((line) => `  ${line}`), "end"];
  });
  const links = edges.map(
    ({ from, to, lines, isDotted }) => `${ids.get(from)} ${isDotted ? "-.-" : "---"}|${label(lines)}| ${ids.get(to)}`,
  );
  const styles = Object.entries(COLOURS).flatMap(([mark, { line, fill }]) => {
    const marked = edges.flatMap((edge, index) => (edge.mark === mark ? index : []));
    return [
      ...(nodes.some((node) => node.mark === mark)
        ? [`classDef ${mark} fill:${fill},stroke:${line},stroke-width:2px,color:#000`]
        : []),
      ...(marked.length ? [`linkStyle ${marked.join(",")} stroke:${line},stroke-width:3px`] : []),
    ];
  });
  // A theme's own colours for boxes would read as faults.
  const groupIds = groups.flatMap((group, index) => (group === undefined ? [] : `g${index}`));
  const neutral = groupIds.length ? ["classDef metro fill:#8881,stroke:#888", `class ${groupIds.join(",")} metro`] : [];
  return [...OPENINGS[layout], ...boxes, ...links, ...styles, ...neutral].join("\n");
}
