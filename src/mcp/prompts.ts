import { ProtocolError, ProtocolErrorCode, type Server } from "@modelcontextprotocol/server";
import { OPERATE, PROVISION } from "../change/change-type.ts";
import { allows, type Requirement } from "../policy/access.ts";
import { literal, quoted } from "../util/escape.ts";
import type { EnabledTools } from "./enabled-tools.ts";

interface Prompt {
  name: string;
  title: string;
  description: string;
  arguments: { name: string; description: string; required?: boolean }[];
  /** The prompt is offered when its first step's tool is on, and leaves out the steps whose tools are not. */
  steps: PromptStep[];
}

/** A step that names a recipe is left out for a caller who may not propose it. */
type PromptStep = [tool: string, instruction: string, needs?: Requirement];

const scope = { name: "scope", description: "A project, metro or resource. Default: everything" };
const PROPOSE: PromptStep = [
  "fabric_propose_change",
  "only for a fix that I ask for, with the finding's `propose`. I approve each change myself",
];

const recipe = (name: string, instruction: string, needs = OPERATE): PromptStep => [
  "fabric_propose_change",
  `with change_type ${name}${instruction}`,
  needs,
];

const PROMPTS: Prompt[] = [
  {
    name: "health_check",
    title: "Check Fabric's health",
    description: "What is down, flapping or stuck, and who has to act",
    arguments: [scope],
    steps: [["fabric_check_health", "and say what is wrong, worst first, and whose move it is"], PROPOSE],
  },
  {
    name: "troubleshoot_connection",
    title: "Troubleshoot a connection",
    description: "Why one connection is down, slow or missing a route",
    arguments: [
      { name: "connection", description: "Its name or UUID", required: true },
      { name: "symptom", description: "What you see" },
    ],
    steps: [
      ["fabric_check_health", "with the connection as resource"],
      ["fabric_list_changes", "for what changed on it lately"],
      ["fabric_get_latency", "if it is slow and joins two metros"],
      ["fabric_check_capacity", "if it is slow or loses packets"],
      ["fabric_explain_route", "if a prefix is missing"],
      ["create_router_command", "to ping the peer, if the cause is still unclear and it is on a Cloud Router"],
      recipe("undo", ", if a change made through this server caused it and I want it reversed"),
      PROPOSE,
    ],
  },
  {
    name: "capacity_and_cost",
    title: "Review capacity and cost",
    description: "What to upgrade, and what could be cut",
    arguments: [scope],
    steps: [
      ["fabric_check_capacity", "with since 30d, for hot and idle links. Unmeasured is not idle"],
      ["fabric_estimate_cost", "with show savings, for what could be cut and its catch. Never add currencies together"],
      recipe("service_upgrade", " for each service that I want resized. It does every leg, and their alerts"),
      PROPOSE,
    ],
  },
  {
    name: "resilience_review",
    title: "Review resilience",
    description: "Single points of failure, and gaps in monitoring",
    arguments: [scope],
    steps: [
      ["fabric_check_resilience", "for single points of failure"],
      ["fabric_check_monitoring", "for the links whose trouble nobody would hear of"],
      ["fabric_draw_topology", "and show its diagram"],
      recipe(
        "alerts_ensure",
        ", if I want the gaps in monitoring closed. One proposal covers the whole scope",
        PROVISION,
      ),
      PROPOSE,
    ],
  },
  {
    name: "maintenance_impact",
    title: "Prepare for maintenance",
    description: "What goes down with a port, router or metro",
    arguments: [{ name: "target", description: "The port, router, switch or metro", required: true }],
    steps: [
      ["fabric_check_resilience", "with the target as if_down"],
      ["fabric_check_capacity", "to see whether the remaining legs can carry the traffic"],
      recipe("traffic_drain", " and the target as resource, when I say that the work starts. Tell me what is left_out"),
      recipe("undo", " and the drain's change_id, when I say that the work is over"),
    ],
  },
  {
    name: "connect_cloud",
    title: "Connect a cloud",
    description: "Redundant links to a cloud or a provider",
    arguments: [
      { name: "provider", description: "Such as AWS, Azure, Google or Oracle", required: true },
      { name: "from", description: "A metro, or your ports or routers" },
      { name: "bandwidth", description: "Such as 1 Gbps" },
    ],
    steps: [
      recipe("cloud_connect", ". Ask me for whatever it needs, and never make up the provider's key", PROVISION),
      ["fabric_confirm_change", "once you have told me the price and the decisions. Then tell me the remaining_work"],
    ],
  },
  {
    name: "filter_routes",
    title: "Filter routes",
    description: "Let only some prefixes pass on a service",
    arguments: [
      { name: "connection", description: "The name or UUID of any leg", required: true },
      { name: "prefixes", description: "Such as 10.0.0.0/8", required: true },
      { name: "direction", description: "Accepted from the peer, or advertised to it" },
    ],
    steps: [
      recipe("routes_allow", ". Ask me for the direction if I have not given it", PROVISION),
      ["fabric_confirm_change", "once you have told me which prefixes that pass today would be dropped"],
    ],
  },
  {
    name: "change_audit",
    title: "Audit changes",
    description: "Who changed what",
    arguments: [{ name: "since", description: "Such as 24h or 2026-03-01. Default: 7d" }, scope],
    steps: [["fabric_list_changes", "and give a timeline, failures first"]],
  },
];

const refusal = (message: string) => new ProtocolError(ProtocolErrorCode.InvalidParams, message);

function textOf(prompt: Prompt, given: Record<string, string>, isOn: (step: PromptStep) => boolean): string {
  const facts = prompt.arguments.flatMap(({ name, required }) => {
    const value = given[name]?.trim();
    if (required && !value) throw refusal(`The prompt ${prompt.name} needs ${name}.`);
    return value ? `${name}: ${literal(value)}` : [];
  });
  const steps = prompt.steps.filter(isOn);
  return [
    `On my Equinix Fabric account: ${prompt.description.toLowerCase()}.`,
    ...facts,
    ...steps.map(([tool, instruction], index) => `${index + 1}. Call ${tool} ${instruction}.`),
    "Follow next_cursor to the end, and tell me what could not be read.",
  ].join("\n");
}

/** Call it before the server connects. */
export function registerPrompts(server: Server, offer: EnabledTools): void {
  const isOn = ([tool, , needs]: PromptStep) => offer.tools.has(tool) && (!needs || allows(offer.access, [needs]));
  const offered = PROMPTS.filter(({ steps: [first] }) => first && isOn(first));
  server.registerCapabilities({ prompts: {} });
  server.setRequestHandler("prompts/list", () => ({ prompts: offered.map(({ steps: _, ...listed }) => listed) }));
  server.setRequestHandler("prompts/get", ({ params }) => {
    const prompt = offered.find(({ name }) => name === params.name);
    if (!prompt) throw refusal(`Unknown prompt ${quoted(params.name)}.`);
    const text = textOf(prompt, params.arguments ?? {}, isOn);
    return { description: prompt.description, messages: [{ role: "user", content: { type: "text", text } }] };
  });
}
