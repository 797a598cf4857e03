import type { JsonRecord } from "../../util/json.ts";
import { keywordSearch } from "./keyword-index.ts";

interface Answerable {
  /** A question with any of these words is offered the call, so list none that other questions use. */
  about: string;
  tool: string;
  example: JsonRecord;
}

/** Questions that one call answers, with arguments that the tool's description has no room to explain. */
const QUESTIONS: Answerable[] = [
  {
    about: "spreadsheet sheet excel xlsx csv export download dump",
    tool: "fabric_export",
    example: { tool: "fabric_search", arguments: { resource: "connections" }, format: "csv" },
  },
  {
    about: "html page dashboard interactive map visual",
    tool: "fabric_export",
    example: { tool: "fabric_draw_topology", format: "html" },
  },
  {
    about: "terraform opentofu tofu hcl iac import",
    tool: "fabric_export",
    example: { tool: "fabric_search", arguments: { resource: "projects" }, format: "terraform" },
  },
  {
    about: "saving save cut cheaper waste unused oversized underused downsize rightsize",
    tool: "fabric_estimate_cost",
    example: { show: "savings", top: 5 },
  },
  { about: "term contract commitment renewal", tool: "fabric_estimate_cost", example: { show: "terms" } },
  {
    about: "cost itemised itemized invoice bill chargeback spend",
    tool: "fabric_estimate_cost",
    example: { group_by: "item" },
  },
  {
    about: "quote price cost budget afford usd eur gbp dollars nearest closest",
    tool: "fabric_estimate_cost",
    example: {
      quote: [
        { metro: "Singapore", provider: "AWS", bandwidth_mbps: 1000, count: 2, near: "Sydney" },
        { metro: "Singapore", router_package: "STANDARD" },
      ],
    },
  },
  {
    about: "maintenance incident upcoming",
    tool: "fabric_check_resilience",
    example: { maintenance: true },
  },
  { about: "audit exactly", tool: "fabric_list_changes", example: { since: "7d" } },
  {
    about: "happened night overnight timeline",
    tool: "fabric_list_changes",
    example: { resource: "<connection, port or router>", since: "24h" },
  },
  {
    about: "availability uptime downtime sla outages",
    tool: "fabric_list_changes",
    example: { resource: "<connection or port>", since: "30d" },
  },
  {
    about: "reach unreachable missing",
    tool: "fabric_explain_route",
    example: { prefix: "10.20.0.0/16", resource: "Azure" },
  },
  { about: "limit cap", tool: "fabric_check_health", example: {} },
];

const MOST_CALLS = 3;

const search = keywordSearch(QUESTIONS.map((question) => ({ name: "", ...question })));

/** The calls that would answer a plain question, best first, among the tools that this caller has. */
export function callsFor(topic: string, enabledTools: ReadonlyMap<string, unknown>) {
  const found = search(topic).filter(({ tool }) => enabledTools.has(tool));
  return found.length ? found.slice(0, MOST_CALLS).map(({ tool, example }) => ({ tool, example })) : undefined;
}
