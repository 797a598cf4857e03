import { expect, test } from "vitest";
import { RECIPES } from "../../src/broker/recipes/index.ts";
import { CHANGE_TYPES } from "../../src/resources/change-types.ts";
import { workingChange } from "../resources/working-specs.ts";
import { brokerSetup } from "../support/broker.ts";
import { plan, step } from "./plan/plans.ts";

const DECLINE = { onForm: () => ({ action: "decline" }) };

const TITLES = {
  app_domain_create: 'Create application domain "wiki.example.com"',
  app_domain_update: 'Update application domain "tickets.example.com" (description)',
  app_link_create: 'Order 100 Mbps application link "saas-east"',
  app_link_update: 'Resize application link "saas-link" from 100 to 200 Mbps',
  app_service_create: 'Create application service "orders-api"',
  app_service_update: 'Update application service "billing-api" (source domains)',
  app_subscription_create: "Create application subscription",
  app_subscription_update: 'Update application subscription "<id>" (source IP subnets)',
  app_domain_attach: 'Attach application domain "spare" to application link "saas-link"',
  app_service_attach: 'Attach application service "spare" to application link "saas-link"',
  app_service_attachment_update:
    'Update application service "billing-api" on application link "saas-link" (destination IP)',
  app_domain_detach: 'Detach application domain "tickets.example.com" from application link "saas-link"',
  app_service_detach: 'Detach application service "billing-api" from application link "saas-link"',
  asn_create: "Request a private ASN",
  asn_update: 'Prove ownership of ASN "AS64500"',
  connection_create: 'Order 500 Mbps connection "dc-port-to-aws"',
  connection_update: 'Resize "prod-aws-pri" from 1000 to 2000 Mbps',
  connection_action: 'Refresh provider status of connection "prod-aws-pri"',
  internet_access_create: 'Order 100 Mbps Internet Access "branch-internet"',
  internet_access_update: 'Resize Internet Access service "office-internet" from 200 to 500 Mbps',
  ip_block_create: "Order a /29 IPv4 block in DC",
  network_create: 'Create regional IPWAN network "emea-wan"',
  network_update: 'Rename network "global-ipwan" to "emea-wan-2"',
  port_create: "Order 1 × 10 Gbps port in DC2",
  port_update: 'Rename port "dc-port-1" to "dc-core-a"',
  lag_member_create: 'Add 1 × 100 Gbps to LAG "dc-port-2"',
  route_filter_create: 'Create route filter "partner-routes"',
  route_filter_update: 'Rename route filter "to-cloud" to "partner-routes-v4"',
  route_filter_rule_create: 'Add 10.40.0.0/16 to route filter "to-cloud"',
  route_filter_rules_create: 'Add 2 prefixes to route filter "to-cloud"',
  route_filter_rule_update: 'Update rule "rule-1" of route filter "to-cloud" (prefix)',
  route_filter_attach: 'Attach route filter "to-cloud" to connection "prod-aws-sec"',
  route_filter_detach: 'Detach route filter "to-cloud" from connection "prod-aws-pri"',
  route_aggregation_create: 'Create route aggregation "partner-routes"',
  route_aggregation_update: 'Rename route aggregation "branch-summary" to "partner-routes-v4"',
  route_aggregation_rule_create: 'Add 10.40.0.0/16 to route aggregation "branch-summary"',
  route_aggregation_rules_create: 'Add 2 prefixes to route aggregation "branch-summary"',
  route_aggregation_rule_update: 'Update rule "rule-1" of route aggregation "branch-summary" (prefix)',
  route_aggregation_attach: 'Attach route aggregation "branch-summary" to connection "prod-aws-sec"',
  route_aggregation_detach: 'Detach route aggregation "branch-summary" from connection "prod-aws-pri"',
  router_create: 'Order STANDARD Cloud Router "dc-router-2" in DC',
  router_update: 'Change "dc-router-1" to the PREMIUM package',
  routing_protocol_create: 'Add a peering subnet to "unrouted"',
  routing_protocol_update: 'Update BGP protocol of connection "prod-aws-pri" (BFD, BFD interval)',
  routing_protocol_action: 'Soft-clear IPv4 BGP on "prod-aws-pri"',
  service_profile_create: 'Create service profile "Supplier access"',
  service_profile_update: 'Update service profile "Partner access" (description)',
  service_profile_replace: 'Update service profile "Partner access" (description, tags)',
  service_token_create: 'Issue a Z-side service token "partner-access"',
  service_token_update: 'Update service token "partner-z-side" (description)',
  stream_create: 'Create stream "noc-telemetry"',
  stream_update: 'Rename stream "production" to "production-noc"',
  stream_asset_attach: 'Attach connection "unrouted" to stream "production"',
  stream_asset_detach: 'Detach connection "payments-aws-sec" from stream "production"',
  stream_device_attach: 'Attach Network Edge device "ny-edge-router" to stream "production"',
  alert_rule_create: 'Create alert rule "aws-usage-80" on stream "production"',
  alert_rule_update: 'Update alert rule "usage-c1e3a8f0" of stream "production" (warning threshold)',
  stream_subscription_create: 'Create subscription "noc-channel" on stream "production"',
  stream_subscription_update: 'Disable subscription "noc-splunk" of stream "production"',
};

async function titleSetup() {
  const { simulator, change, forms } = await brokerSetup(DECLINE);
  const formOf = async (given: object): Promise<string> => {
    await change(given);
    return forms.at(-1).message;
  };
  return {
    simulator,
    formOf,
    titleOf: async (given: object) => /What will happen:\n- (.*)/.exec(await formOf(given))![1]!,
  };
}

test("every type of change has a title in an engineer's words", async () => {
  const { simulator, titleOf } = await titleSetup();
  const titles: Record<string, string> = {};
  for (const { name } of CHANGE_TYPES)
    titles[name] = (await titleOf(workingChange(simulator, name))).replace(/[\da-f-]{36}/, "<id>");
  expect(titles).toEqual(TITLES);
}, 60_000);

test("an update's title follows the field that moves, and a name is never taken for our words", async () => {
  const { simulator, titleOf } = await titleSetup();
  const { estate, ids } = simulator;
  const update = (spec: object) => ({
    change_type: "connection_update",
    spec: { uuid: ids.routerConnection, ...spec },
  });
  expect(await titleOf(update({ name: "aws-1" }))).toBe('Rename "prod-aws-pri" to "aws-1"');
  expect(await titleOf(update({ term_months: 24 }))).toBe('Change the term of "prod-aws-pri" to 24 months');
  expect(await titleOf(update({ notification_emails: ["a@example.com"] }))).toBe(
    'Change who is notified about "prod-aws-pri"',
  );
  estate.update("routeFilters", ids.routeFilter, { name: 'a" on b' });
  expect(await titleOf(workingChange(simulator, "route_filter_detach"))).toBe(
    'Detach route filter "a\\" on b" from connection "prod-aws-pri"',
  );
});

test("a plan's title counts things by their own nouns, and so do its like steps", async () => {
  const { simulator, formOf } = await titleSetup();
  const leadOf = async (...steps: any[]) => (await formOf(plan(...steps))).split("\n\n")[0]!.split("\n");
  const working = (name: string) => ({ id: name.replaceAll("_", "-"), ...workingChange(simulator, name) });
  expect((await leadOf(...["asn_create", "ip_block_create", "app_link_create"].map(working)))[1]).toBe(
    "Plan: create 1 ASN, 1 IP block, 1 application link",
  );
  expect((await leadOf(...["port_update", "route_aggregation_rules_create"].map(working)))[1]).toBe(
    "Plan: change 1 port; create 2 route aggregation rules",
  );
  const filters = Array.from({ length: 11 }, (_, at) => {
    const { spec } = workingChange(simulator, "route_filter_create");
    return step(`s${at}`, "route_filter_create", { ...spec, name: `f${at}` });
  });
  expect((await leadOf(...filters))[3]).toBe('1-11. 11 × Create route filter: "f0", "f1" and 9 more');
});

test("a recipe's title says what the whole job does, and to what", async () => {
  const { simulator, propose, change } = await brokerSetup();
  const titleOf = async (change_type: string, spec: object) => (await propose({ change_type, spec })).summary;
  const { change_id } = await change(workingChange(simulator, "port_update"));
  expect(await titleOf("undo", { change_id })).toBe('Undo the change to port "dc-port-1"');
  const { example } = RECIPES.find(({ name }) => name === "routes_allow")!;
  expect(await titleOf("routes_allow", { ...example, connection: "warehouse-pri" })).toMatch(
    /^(Accept|Advertise) only .+ on "warehouse-pri"$/,
  );
});
