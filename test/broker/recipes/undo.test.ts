import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CHANGE_TYPES } from "../../../src/resources/change-types.ts";
import { SECRET_MARKER } from "../../../src/simulator/index.ts";
import { sqliteDriver } from "../../../src/store/sqlite-driver.ts";
import { bgpOf, impactSetup, planOf } from "../../network/support.ts";
import { tokensIn } from "../../query/support.ts";
import { workingChange } from "../../resources/working-specs.ts";
import { brokerOptions, EXAMPLE, NETWORK, withBroker } from "../../support/broker.ts";
import { runCli } from "../../support/cli.ts";
import { connect, scratchDir, simulate } from "../../support/harness.ts";
import { ended } from "../plan/plans.ts";
import { addRoutedPairs, drain, finish, MOST_TOKENS, undo } from "./long-plans.ts";

const HEALTHY = { healthy: true };
const refusedUndo = ({ refused }: any, change: any) => refused("fabric_propose_change", undo(change));
const nameOf = ({ estate }: any, uuid: string) => estate.get("connections", uuid).name;
const rename = (uuid: string, name: string) => ({ change_type: "connection_update", spec: { uuid, name } });
const filtersOn = ({ estate }: any, uuid: string) =>
  estate
    .under("routeFilterAttachments", uuid)
    .filter((row) => row.attachmentStatus === "ATTACHED")
    .map((row) => `${estate.get("routeFilters", row.uuid).name} ${row.direction}`);

test("an update is undone in one proposal and one approval, and a second undo is no change", async () => {
  const broker = await impactSetup(HEALTHY);
  const uuid = broker.id("prod-aws-pri");
  const renamed = await broker.change(rename(uuid, "by-mistake"));
  const proposal = await broker.propose(undo(renamed));
  expect(proposal.step_groups[0].summary).toBe('Rename "by-mistake" to "prod-aws-pri"');
  expect(tokensIn(proposal)).toBeLessThan(MOST_TOKENS);
  await broker.confirm(proposal);
  expect([nameOf(broker, uuid), broker.forms.length]).toEqual(["prod-aws-pri", 2]);
  expect(await refusedUndo(broker, renamed)).toMatchObject({ error: "no_change", next_step: "Nothing needs doing." });
});

test("every update, attachment and detachment is put back, or its undo says why not", async () => {
  const broker = await impactSetup(HEALTHY);
  const kept: Record<string, string> = {};
  for (const { name } of CHANGE_TYPES.filter(({ kind }) => kind !== "create")) {
    const change = workingChange(broker.simulator, name);
    const first = await broker.propose(change);
    const done = await broker.confirm(first);
    const proposal = await broker.attempt("fabric_propose_change", undo(done));
    if (proposal.isError) kept[name] = proposal.message;
    else {
      expect((await broker.confirm(proposal)).state, name).toBe("executed");
      const { before } = await broker.propose(change);
      if (proposal.left_out.length === 0) expect(before, name).toEqual(first.before);
      expect((await refusedUndo(broker, done)).error, name).toBe("no_change");
    }
  }
  expect(kept).toEqual({
    app_service_update: expect.stringContaining("never deletes"),
    app_subscription_update: expect.stringContaining("never deletes"),
    asn_update: expect.stringContaining("had no value before"),
    stream_device_attach: expect.stringContaining("can only add"),
    connection_action: expect.stringContaining("has no reverse"),
    routing_protocol_action: expect.stringContaining("has no reverse"),
    service_token_update: expect.stringContaining("description had no value before"),
  });
}, 60_000);

test("a filter whose direction was changed gets its direction back, as the change itself advises", async () => {
  const broker = await impactSetup(HEALTHY);
  const { routerConnection, routeFilter } = broker.simulator.ids;
  const before = filtersOn(broker, routerConnection);
  const { direction } = broker.estate.under("routeFilterAttachments", routerConnection)[0];
  const ends = { connection_uuid: routerConnection, route_filter_uuid: routeFilter };
  const spec = { ...ends, direction: direction === "INBOUND" ? "OUTBOUND" : "INBOUND" };
  const turning = await broker.propose({ change_type: "route_filter_attach", spec });
  expect(turning.effects.join()).toContain(`To undo it, attach it ${direction} again.`);
  await broker.change(undo(await broker.confirm(turning)));
  expect(filtersOn(broker, routerConnection)).toEqual(before);
  expect(broker.simulator.writes().map(({ method }) => method)).toEqual(["PUT", "PUT"]);

  await broker.change(undo(await broker.change({ change_type: "route_filter_detach", spec: ends })));
  expect(filtersOn(broker, routerConnection)).toEqual(before);
});

test("it is refused where someone has changed the thing since, here or elsewhere", async () => {
  const broker = await impactSetup(HEALTHY);
  const uuid = broker.id("prod-aws-pri");
  const [first, second] = [await broker.change(rename(uuid, "one")), await broker.change(rename(uuid, "two"))];
  expect(await refusedUndo(broker, first)).toMatchObject({
    error: "before_moved",
    message: expect.stringContaining('name of the connection "prod-aws-pri"'),
  });
  await broker.change(undo(second));
  broker.estate.update("connections", uuid, { name: "in-the-portal" });
  expect((await refusedUndo(broker, first)).error).toBe("before_moved");
  broker.estate.update("connections", uuid, { name: "one" });
  await broker.change(undo(first));
  expect(nameOf(broker, uuid)).toBe("prod-aws-pri");

  // Last week's drain does not end this week's maintenance.
  const old = await broker.change(broker.bgp("prod-aws-pri"));
  await broker.change(undo(old));
  const recent = await broker.change(broker.bgp("prod-aws-pri"));
  expect((await refusedUndo(broker, old)).message).toContain(`by ${recent.change_id}`);
});

test("a change that was undone is not undone again over the same change by somebody else", async () => {
  const broker = await impactSetup(HEALTHY);
  const { estate, id } = broker;
  const old = await broker.change(rename(id("prod-aws-pri"), "one"));
  const undone = await broker.change(undo(old));
  estate.update("connections", id("prod-aws-pri"), { name: "one" });
  expect(await refusedUndo(broker, old)).toMatchObject({
    error: "before_moved",
    message: expect.stringContaining(undone.change_id),
  });
});

test("a later change whose outcome is unknown may be what Fabric shows, so an earlier one is not undone", async () => {
  const broker = await impactSetup(HEALTHY);
  const operation = "patchConnectionRoutingProtocolByUuid";
  broker.simulator.inject({ operation, status: 503 });
  const lost = await broker.change(broker.bgp("prod-aws-pri"));
  broker.simulator.inject({ operation, status: 503, when: "after" });
  const applied = await broker.change(broker.bgp("prod-aws-pri"));
  expect([lost.state, applied.state]).toEqual(["outcome_unknown", "outcome_unknown"]);
  expect((await refusedUndo(broker, lost)).message).toContain(`by ${applied.change_id}`);
});

test.each([
  ["before", ["pair-0-pri"]],
  ["after", ["pair-1-pri", "pair-0-pri"]],
])("of a drain whose second step got no answer %s it took effect, undo enables %j", async (when: any, enabled) => {
  const broker = await impactSetup(HEALTHY);
  await addRoutedPairs(broker, 3);
  const { simulator, estate, id } = broker;
  simulator.inject({ operation: "patchConnectionRoutingProtocolByUuid", status: 503, skip: 1, when });
  const stopped = await finish(broker, drain("dc-port-1"));
  expect(stopped.step_groups).toMatchObject([{ executed: 1, outcome_unknown: 1, not_sent: 1 }]);
  // The step that was never sent is now done by hand, and must stay done.
  estate.update("routingProtocols", bgpOf(estate, id("pair-2-pri")).uuid, { bgpIpv4: { enabled: false } });
  const proposal = await broker.propose(undo(stopped));
  expect(JSON.stringify(proposal.decisions)).toContain("outcome is unknown");
  const sentBefore = simulator.writes().length;
  expect((await ended(broker, await broker.confirm(proposal))).state).toBe("executed");
  const connections = simulator.writes().map(({ path }) => path.split("/")[4]);
  expect(connections.slice(sentBefore)).toEqual(enabled.map(id));
});

test("other steps do not pass for the rest of a stopped drain", async () => {
  const broker = await impactSetup(HEALTHY);
  broker.simulator.inject({ operation: "patchConnectionRoutingProtocolByUuid", status: 400 });
  const stopped = await finish(broker, drain("prod-aws-pri"));
  const steps = [{ id: "shut-1", ...NETWORK }];
  const done = await finish(broker, { change_type: "plan", spec: { resume: stopped.change_id, steps } });
  expect(broker.forms.at(-1).message.split("\n")[1]).toBe("Resume a plan: create 1 network");
  expect([done.state, done.recipe]).toEqual(["executed", undefined]);
});

test("a create says where to delete it, and an id that is not a sent change of yours is not found", async () => {
  const broker = await impactSetup();
  const made = await broker.change(EXAMPLE);
  expect((await refusedUndo(broker, made)).message).toMatch(
    new RegExp(`deletes nothing.*"dc-port-to-aws".*${made.result.uuid}.*Equinix portal.*billed`),
  );
  const unsent = await broker.propose(NETWORK);
  expect((await refusedUndo(broker, unsent)).error).toBe("not_found");
  const byToken = await refusedUndo(broker, { change_id: unsent.confirm_token });
  expect(JSON.stringify(byToken)).not.toContain(unsent.confirm_token);
});

test("a stopped drain keeps its recipe when it is resumed, and is undone whole, last step first", async () => {
  const env = { EQUINIX_MCP_DATA_DIR: scratchDir() };
  const broker = await impactSetup(HEALTHY, { env });
  await addRoutedPairs(broker, 3);
  const { simulator } = broker;
  const operation = "patchConnectionRoutingProtocolByUuid";
  simulator.inject({ operation, status: 400, skip: 2 });
  const stopped = await finish(broker, drain("dc-port-1"));
  expect(stopped).toMatchObject({ state: "stopped", step_groups: [{ executed: 2, rejected: 1 }] });
  expect([stopped.steps[0].state, (await broker.propose(undo(stopped))).step_count]).toEqual(["rejected", 2]);

  const resumed = await finish(broker, stopped.remaining);
  expect(resumed).toMatchObject({ state: "executed", recipe: "traffic_drain", remaining_work: stopped.remaining_work });
  expect(broker.forms.at(-1).message.split("\n")[1]).toBe("Resume a plan: change 1 routing protocol (1 left out)");
  const { stdout } = await runCli(["journal", stopped.change_id, "--json"], env);
  expect(JSON.parse(stdout.split("\n")[0]).recipe).toMatchObject({
    name: "traffic_drain",
    remaining_work: stopped.remaining_work,
  });

  await finish(broker, undo(stopped));
  const paths = simulator
    .writes()
    .filter((write) => write.operation === operation)
    .map(({ path }) => path);
  expect(paths.slice(4)).toEqual([paths[3], paths[1], paths[0]]);
});

test("what has gone since is left out, and what is still changing is waited for", async () => {
  const broker = await impactSetup(HEALTHY);
  await addRoutedPairs(broker, 2);
  const drained = await finish(broker, drain("dc-port-1"));
  broker.estate.remove("connections", broker.id("pair-0-pri"));
  expect(await broker.propose(undo(drained))).toMatchObject({
    step_count: 1,
    left_out: [{ name: expect.stringContaining("pair-0-pri") }],
  });
  broker.estate.update("routingProtocols", bgpOf(broker.estate, broker.id("pair-1-pri")).uuid, {
    state: "REPROVISIONING",
  });
  expect((await refusedUndo(broker, drained)).next_step).toContain("Wait until");
});

test("routes_allow is undone on every leg, and the filter that it made is named as staying", async () => {
  const broker = await impactSetup(HEALTHY);
  const filters = () => ["prod-aws-pri", "prod-aws-sec"].map((name) => filtersOn(broker, broker.id(name)));
  const [before, routesBefore] = [filters(), broker.estate.reachability()];
  const spec = { connection: "prod-aws-pri", direction: "INBOUND", prefixes: ["10.0.0.0/8", "172.16.0.0/12"] };
  const allowed = await finish(broker, { change_type: "routes_allow", spec });
  expect(filters()).not.toEqual(before);
  const undone = await finish(broker, undo(allowed));
  expect([undone.state, filters(), broker.estate.reachability()]).toEqual(["executed", before, routesBefore]);
  expect(undone.remaining_work.join()).toMatch(/new route filter .* stays: delete it in the Equinix portal/);
  expect((await refusedUndo(broker, allowed)).error).toBe("no_change");
});

test("a swapped filter is not taken off if the old one cannot come back", async () => {
  const broker = await impactSetup(HEALTHY);
  const { routerConnection: connection_uuid, routeFilter, projects } = broker.simulator.ids;
  const filter = { type: "BGP_IPv4_PREFIX_FILTER", name: "newer", project_id: projects.production };
  const swapped = await finish(
    broker,
    planOf(
      { change_type: "route_filter_create", spec: filter },
      { change_type: "route_filter_rule_create", spec: { route_filter_uuid: "@s1.uuid", prefix: "0.0.0.0/0" } },
      {
        change_type: "route_filter_attach",
        spec: { connection_uuid, route_filter_uuid: "@s1.uuid", direction: "INBOUND" },
      },
      { change_type: "route_filter_detach", spec: { connection_uuid, route_filter_uuid: routeFilter } },
    ),
  );
  const proposal = await broker.propose(undo(swapped));
  expect(proposal.step_groups.map(({ change_type }) => change_type)).toEqual([
    "route_filter_attach",
    "route_filter_detach",
  ]);
  expect(proposal.remaining_work.join()).toMatch(/new rule .* stays.*new route filter "newer" .* stays/);
  broker.estate.remove("routeFilters", routeFilter);
  expect((await refusedUndo(broker, swapped)).message).toContain("cannot be attached again");
});

test("the journal keeps no secret for it, so a changed key is not put back", async () => {
  const env = { EQUINIX_MCP_DATA_DIR: scratchDir() };
  const broker = await impactSetup(HEALTHY, { env });
  const rekeyed = await broker.change(broker.bgp("prod-aws-pri", { bgp_auth_key: "a-new-bgp-key" }));
  expect((await refusedUndo(broker, rekeyed)).message).toContain("It changed a secret");
  const subscription = workingChange(broker.simulator, "stream_subscription_update");
  expect((await finish(broker, undo(await broker.change(subscription)))).state).toBe("executed");
  await broker.server.close();
  const stored = readFileSync(join(env.EQUINIX_MCP_DATA_DIR, "data.sqlite"), "latin1");
  expect(["recipeName", "a-new-bgp-key", SECRET_MARKER].map((text) => stored.includes(text))).toEqual([
    true,
    false,
    false,
  ]);
});

test("entries of format 2 open, and their undo is refused with the reason", async () => {
  const [simulator, folder] = [await simulate(), scratchDir()];
  const dump = readFileSync(new URL("../../store/format-2.sql", import.meta.url), "utf8");
  const driver = new (await sqliteDriver())(join(folder, "data.sqlite"));
  driver.exec(dump.replaceAll("http://127.0.0.1:41555", simulator.url));
  // The dump has no update, and the record of one differed only in these two words.
  driver.exec(`update journal set change_type = 'network_update', record = replace(record, '"kind":"create"', '"kind":"update"')
    where change_id = 'change-eb8d470615f30b57'`);
  driver.close();
  const broker = withBroker(await connect(simulator, brokerOptions({ env: { EQUINIX_MCP_DATA_DIR: folder } })));
  expect((await refusedUndo(broker, { change_id: "change-eb8d470615f30b57" })).message).toContain(
    "did not record the earlier values",
  );
  expect((await refusedUndo(broker, { change_id: "change-49ed62b68da3d0ba" })).message).toContain(
    "delete it in the Equinix portal",
  );
});
