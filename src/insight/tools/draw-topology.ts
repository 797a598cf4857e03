import { Verbatim } from "../../query/result.ts";
import { groupBy } from "../../util/lists.ts";
import { drawingOf, type Fault, type Site } from "../drawing/layout.ts";
import { mermaidOf } from "../drawing/mermaid.ts";
import type { Finding } from "../findings.ts";
import { examineHealth } from "../health.ts";
import { defineInsight, SCOPE } from "../insight-tool.ts";
import { scopeShown, takeInventory } from "../inventory.ts";

const LEGENDS = {
  connections: "An edge is a connection. Boxes are ports, hexagons routers, rounded ones providers.",
  bundles: "An edge is the connections between two ends. Boxes are ports, hexagons routers, rounded ones providers.",
  metros: "A box is a metro and lists its local connections. Give a metro or a resource for detail.",
};

function faultOf(findings: Finding[]): Fault {
  const words = new Set(findings.map(({ kind }) => kind.replace("_", " ").replace("bgp", "BGP")));
  return { mark: findings.every(({ kind }) => kind === "stuck") ? "waiting" : "fault", text: [...words].join(", ") };
}

export default defineInsight({
  name: "fabric_draw_topology",
  title: "Draw the topology",
  description: "A Mermaid diagram by metro, with faults marked.",
  input: SCOPE,
  async run(job, scope) {
    const inventory = await takeInventory(job, scope, { lists: ["ports", "routers"], withNeighbours: true });
    const { connections, ports = [], routers = [] } = inventory.scoped;
    const { findings } = await examineHealth(job, inventory, { withLastEvents: false });
    const known = findings.filter(({ kind }) => kind !== "status_unknown");
    const faults = new Map([...groupBy(known, ({ about }) => about.uuid)].map(([uuid, own]) => [uuid, faultOf(own)]));
    const sites: Site[] = [
      ...ports.map((port) => ({ ...port, kind: "port" as const })),
      ...routers.map((router) => ({ ...router, kind: "router" as const })),
    ];
    const drawing = drawingOf({ connections, sites, faults });
    if (faults.size) job.note("fabric_check_health explains each fault.");
    if (!job.isWhole) job.note("Only the faults found so far are marked, so an unmarked link may have one.");
    return {
      scope: scopeShown(inventory),
      detail: drawing.detail,
      counts: {
        at_fault_or_stuck: faults.size,
        status_unknown: findings.length - known.length || undefined,
        connections: connections.length,
        ports: inventory.scoped.ports?.length,
        routers: inventory.scoped.routers?.length,
        connections_not_drawn: drawing.connectionsLeftOut || undefined,
        unconnected_not_drawn: drawing.sitesLeftOut || undefined,
      },
      mermaid: new Verbatim(mermaidOf(drawing)),
      legend: `${LEGENDS[drawing.detail]} Dotted is secondary, red a fault, amber a stuck order.`,
    };
  },
});
