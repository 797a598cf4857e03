import { RECIPES } from "../../src/broker/recipes/index.ts";
import { accessTo, type ChangeType } from "../../src/change/change-type.ts";
import { NAMED_WRITES } from "../../src/mcp/hosted-names/write-names.ts";
import { isRequired } from "../../src/mcp/propose-schema.ts";
import { CHANGE_TYPES } from "../../src/resources/change-types.ts";
import { at } from "../../src/util/json.ts";
import { publishedSchema } from "../../src/util/published-schema.ts";
import { code, page, table } from "./markdown.ts";

const lines = (...parts: string[]) => parts.join("\n");
const json = (value: unknown) => lines("```json", JSON.stringify(value, null, 2), "```");
const HOSTED = Object.values(NAMED_WRITES).flatMap((family) => Object.entries(family));

function fieldsOf({ spec }: Pick<ChangeType, "spec">): string {
  const schema = publishedSchema(spec);
  return Object.keys(at(schema, "properties") ?? {})
    .map((name) => (isRequired(schema, name) ? `**${code(name)}**` : code(name)))
    .join(", ");
}

function rowOf(type: ChangeType): string[] {
  return [
    code(type.name),
    accessTo(type)
      .flatMap(({ toolsets }) => toolsets.map(code))
      .join(", "),
    type.summary,
    fieldsOf(type),
    HOSTED.flatMap(([name, { change }]) => (change === type.name ? code(name) : [])).join(", "),
  ];
}

const exampleOf = (name: string) =>
  json({ change_type: name, spec: CHANGE_TYPES.find((type) => type.name === name)?.example });

export function changesPage(): string {
  return page(
    "Change types",
    lines(
      "Each write is a change type, proposed and approved through [the broker](broker.md). `fabric_describe` with a type's",
      "name gives its fields and an example. An update names the resource and the fields to set:",
    ),
    exampleOf("connection_update"),
    lines(
      "Less common resources take Fabric's own request as `body`, checked strictly against Equinix's API document. For",
      "most of their updates, that is a JSON Patch list:",
    ),
    exampleOf("app_link_update"),
    lines(
      "`operate` needs the level `fabricOperator`, and `provision` and `mutate` need `fabricManager`. So does a",
      "`connection_action` that retries or accepts an order.",
    ),
    "## Recipes",
    lines(
      "[A recipe](broker.md#recipes) is a change type for a whole job. It takes names or ids and writes a plan, so it needs the",
      "toolsets and the level that its steps need. Required fields are in bold.",
    ),
    table(
      ["Recipe", "Does", "Fields"],
      RECIPES.map((recipe) => [code(recipe.name), recipe.summary, fieldsOf(recipe)]),
    ),
    "## Orders",
    lines(
      "An order for a connection, port, router, network or token has fields for what is usual. `extra` takes any other",
      "field of Fabric's request body, in Fabric's spelling, and Fabric's dry run judges the whole:",
    ),
    json({
      extra: { order: { customerReferenceNumber: "CR-7" }, endCustomer: { isDisclosed: true, name: "Example Ltd" } },
    }),
    lines(
      "`extra` is checked against Equinix's API document and merged into the body, lists by position. It only adds: it",
      "cannot set what has a field of its own, or name another resource or project. An order whose `extra` holds a",
      "committed bandwidth, a billing tier or a last-mile offering has no price.",
    ),
    table(
      ["Order", "Takes"],
      [
        ["QINQ to QINQ, or Access EPL", "`vlan_s_tag` alone"],
        ["Azure's side", "`qinq` with `vlan_c_tag` alone"],
        ["Metro Connect", "No `link_protocol`"],
        ["Internet Exchange", "No `link_protocol`, and it needs no `bandwidth_mbps` or `metro_code`"],
        ["IBM", "`additional_info`, such as the key `ASN`"],
        ["E-Tree", "`role` on the network's side"],
        ["A router paid through a marketplace", "`marketplace_subscription_uuid` in place of `account_number`"],
      ],
    ),
    "## Checks",
    lines(
      "Fabric can dry-run creates of connections, ports, routers, networks and tokens, and updates of connections, ports",
      "and tokens. The checks below are this server's own. They run at the proposal and again just before sending, and",
      "`validation.checks` names those that passed.",
    ),
    table(
      ["Change", "Refused when"],
      [
        [
          "Any update or attachment",
          "The resource is missing, failed or still changing; nothing would change; the values shown as before have moved",
        ],
        ["A connection or router update", "It changes more than one field. A plan can change several, a step each"],
        ["Bandwidth", "The service profile or the router's package does not allow it"],
        ["Router package", "It allows fewer connections, or less bandwidth, than the router has"],
        [
          "DIRECT",
          "The subnet overlaps another on the router, is not /28 to /31 for IPv4, or has no room for a peer; the connection has one already",
        ],
        ["BGP", "There is no DIRECT protocol, or the peer is outside its subnet or is Equinix's own address"],
        ["Either's addresses", "One is a network, broadcast, multicast or loopback address"],
        [
          "BGP settings",
          "The ASN is one that Equinix reserves; prepending is not 0, 1, 3 or 5; the key is not ASCII or has more than 80 characters",
        ],
        [
          "Filter or aggregation rule",
          "The prefix has host bits set, is of the other address family, or is there already",
        ],
        ["Attaching either", "The connection's BGP has no session of that address family"],
        ["Alert rule", "An asset is not attached to the stream"],
        [
          "Streams",
          "A project would have more than 5, or a stream more than 50 assets, 50 alert rules or 3 subscriptions",
        ],
      ],
    ),
    "## What the person is told",
    table(
      ["Change", "Above the exact request"],
      [
        ["An update", "Each field before and after, and the monthly difference and term where it is billed"],
        ["A resize", "That the connection cannot be resized again for 24 hours"],
        [
          "One that can interrupt a connection",
          "A warning, and whether its redundant partner is up. For a routed partner, that means every enabled BGP session",
        ],
        [
          "A route filter or its rules",
          "How many current prefixes are kept, which are dropped, and which connections share the filter",
        ],
        [
          "An alert rule",
          "When it fires, in its metrics' units. For usage, also each threshold as a share of the link's bandwidth",
        ],
        ["A stream subscription", "The outside host that will receive the data"],
      ],
    ),
    lines(
      "A warning that is new when the change is about to be sent stops it, such as a partner that has gone down. Route",
      "previews read Fabric's last snapshot and give its time; `refresh_routes` takes a new one. They cover up to 10",
      "connections and list up to 20 prefixes each. Fabric does not show what an outbound filter is holding back.",
      "A plan can add rules and then attach their filter. Any other mix of the two is refused, since the preview would not hold.",
    ),
    "## Replaces and secrets",
    lines(
      "Fabric updates routing protocols, streams, alert rules, subscriptions and whole service profiles by replacing them.",
      "The server reads the resource, lays your fields over it and sends it back, so a field that you leave out is kept.",
      "An object whose `type` you change, such as a sink or its credential, is taken whole from your spec.",
    ),
    lines(
      "- A stored BGP key or sink credential is sent back unseen, and shown as `<kept>`.",
      "- It never follows a new BGP peer, sink address or sink host. Give the secret again for the new one.",
      "- If Fabric returns a secret as asterisks, or omits a credential that the sink needs, the update is refused. A BGP",
      "  protocol that Fabric shows with no key is taken to have none, and the form says so.",
    ),
    "## What is never sent",
    lines(
      "Every request is held to one list of operations, action types and patch paths, in `src/policy/allowed-writes.ts`.",
      "These are left to the Equinix portal:",
    ),
    lines(
      "- Deleting anything, route filter rules included. The only DELETE requests are the five detachments.",
      "- Connection actions that delete, cancel or reject.",
      "- A `remove` patch, an empty value, or a replace that leaves out a profile's port, device or metro, or an alert's asset.",
      "- Breaking up a LAG, or moving a token's expiry to less than a day away.",
      "- AWS access keys. Accept a hosted connection in the AWS console, or with `aws directconnect confirm-connection`.",
    ),
    "## Guard rails",
    lines(
      "With `EQUINIX_MCP_PROJECTS`, everything that a change touches must be in a listed project, including each",
      "connection that shares a filter whose rules change. Network Edge devices have no project, so they are refused.",
      "A port counts as 12 months against `EQUINIX_MCP_MAX_TERM_MONTHS`. With `EQUINIX_MCP_MAX_MONTHLY_COST`, a change that",
      "may be billed and has no price is refused. Fabric has none for streams and what is added to them, Internet Access,",
      "application products and A-side tokens.",
    ),
    "## The hosted server's names",
    lines(
      "With a family of `api` on, the write tools of Equinix's hosted server are there too, each only when its change type",
      "is on. They take Fabric's request body or a JSON Patch list, and return a proposal. What an order has no field for",
      "goes into `extra`, and any other field that has no place is refused by name. Equinix publishes no",
      "schemas for these tools, so [their argument names](tools.md) can differ from the hosted ones.",
    ),
    "## All change types",
    "Required fields are in bold.",
    table(["Change type", "Toolset", "Does", "Fields", "Hosted names"], CHANGE_TYPES.map(rowOf)),
  );
}
