import { visible } from "../text/escape.ts";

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
  nodes: Node[];
  edges: Edge[];
}

const SHAPES = { box: ["[", "]"], round: ["([", "])"], hexagon: ["{{", "}}"], framed: ["[[", "]]"] };
const COLOURS: Record<Mark, { line: string; fill: string }> = {
  fault: { line: "#c62828", fill: "#ffebee" },
  waiting: { line: "#b26a00", fill: "#fff3e0" },
};
// Mermaid reads a label as Markdown and HTML, and looks for directives, icons, maths and keywords inside it. So only
// letters, digits and a few marks between them stand for themselves.
const NOT_PLAIN = /[^\p{L}\p{N} .,\-×·⚠…]|^[ -]|(?<=^\d+)\.(?= |$)|(?<=direction) |(?<=www)\./giu;

function lineText(line: string): string {
  const characters = [...visible(line)];
  const short =
    characters.length > LONGEST_LINE ? `${characters.slice(0, LONGEST_LINE - 1).join("")}…` : characters.join("");
  return short.replace(NOT_PLAIN, (character) => `#${character.codePointAt(0)};`);
}

/** Anybody's text as a label that Mermaid can only show. */
const label = (lines: string[]) => `"${lines.map(lineText).join("<br>") || " "}"`;

export function mermaidOf({ nodes, edges }: Graph): string {
  const ids = new Map(nodes.map(({ key }, index) => [key, `n${index}`]));
  const nodeText = ({ key, lines, shape, mark }: Node) =>
    `${ids.get(key)}${SHAPES[shape].join(label(lines))}${mark ? `:::${mark}` : ""}`;
  const boxes = [...new Set(nodes.map(({ group }) => group))].flatMap((group, index) => {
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
  return ["flowchart LR", ...boxes, ...links, ...styles].join("\n");
}
