import { describe, expect, test } from "vitest";
import { SECRET_MARKER } from "../../src/simulator/accounts.ts";
import { during } from "./limits.ts";
import { ALWAYS, findingOf, insightSetup } from "./support.ts";

const HOUR = 3_600_000;
const TOOL = "fabric_list_changes";

async function historySetup(options = { connections: 6, healthy: true }) {
  const setup = await insightSetup({ ...options, settleMs: 0 });
  const { simulator, row } = setup;
  const start = simulator.now();
  const ago = (hours) => new Date(start - hours * HOUR).toISOString();
  let count = 0;
  return {
    ...setup,
    ago,
    /** A colleague's change, straight to Fabric. */
    async send(method, path, body) {
      const type = method === "PATCH" ? "application/json-patch+json" : "application/json";
      const headers = { authorization: `Bearer ${simulator.issueToken()}`, "content-type": type };
      const reply = await fetch(`${simulator.url}/fabric/v4/${path}`, { method, headers, body: JSON.stringify(body) });
      expect(reply.status, await reply.text()).toBeLessThan(300);
      simulator.advance(1000);
    },
    log(name, type, hours, fields = {}) {
      const { href, project } = row(name);
      simulator.estate.add("cloudEvents", {
        id: `event-${count++}`,
        time: ago(hours),
        type: `equinix.fabric.${type}`,
        subject: new URL(href).pathname,
        equinixproject: project.projectId,
        ...fields,
      });
    },
    setState: (name, operationalStatus, hours) =>
      simulator.estate.update("connections", row(name).uuid, {
        operation: { operationalStatus, opStatusChangedAt: hours === undefined ? undefined : ago(hours) },
      }),
  };
}

const fieldsIn = (answer) =>
  answer.findings.flatMap(({ timeline }) => timeline).flatMap(({ fields }) => (fields ? [fields] : []));

describe("What exactly changed?", () => {
  test("an event gives both values, and a change that awaits approval says so", async () => {
    const { call } = await insightSetup();
    const answer = await call(TOOL);
    const entryOf = (name) => findingOf(answer, "user_change", name).timeline[0];
    expect(entryOf("warehouse-pri").fields).toEqual([{ field: "bandwidth", from: "500", to: "2000" }]);
    expect(entryOf("head-office-wan")).toMatchObject({
      fields: [{ field: "bandwidth", from: "not given by Fabric", to: 500 }],
      change_status: "SUBMITTED_FOR_APPROVAL",
    });
    expect(entryOf("ml-aws")).not.toHaveProperty("fields");
  });

  test("a replaced BGP protocol is compared with its earlier changes, and its key stays hidden", async () => {
    const { call, send, simulator, row } = await historySetup();
    const { uuid } = row("prod-aws-pri");
    const bgp = simulator.estate.under("routingProtocols", uuid).find(({ type }) => type === "BGP");
    const [created] = simulator.estate.changes.filter(({ href }) => href.includes(bgp.uuid));
    const { asOverrideEnabled, ...kept } = created.data.value;
    const path = `connections/${uuid}/routingProtocols/${bgp.uuid}`;
    await send("PUT", path, {
      ...kept,
      customerAsn: 64_999,
      bgpAuthKey: `new-${SECRET_MARKER}`,
      bfd: { enabled: false, interval: "300" },
    });
    await send("PATCH", path, [{ op: "replace", path: "/bgpIpv4/enabled", value: false }]);
    await send("PATCH", path, [{ op: "replace", path: "/bgpIpv4/enabled", value: true }]);

    for (const scope of [{ resource: uuid }, {}]) {
      const answer = await call(TOOL, { ...scope, since: "1h" });
      expect(JSON.stringify(answer)).not.toContain(SECRET_MARKER);
      const [replaced, , enabled] = fieldsIn(answer);
      expect(replaced).toEqual([
        { field: "customerAsn", from: kept.customerAsn, to: 64_999 },
        { field: "bgpAuthKey", from: "<hidden>", to: "<hidden>", changed: "unknown" },
        { field: "bfd/interval", from: null, to: "300" },
        { field: "asOverrideEnabled", from: asOverrideEnabled, to: null },
      ]);
      expect(enabled).toEqual([{ field: "bgpIpv4/enabled", from: false, to: true }]);
    }
  });

  test("a secret is hidden as an old value too, and inside JSON text", async () => {
    const { call, log } = await historySetup();
    const secret = `old-${SECRET_MARKER}`;
    const change = (...data) => ({ data: { resource: { change: { data } } } });
    const key = { op: "replace", path: "/zSide/accessPoint/authenticationKey", value: secret, previousValue: secret };
    log("prod-aws-pri", "connection.attribute.changed", 2, change(key));
    const read = await call("fabric_read", {
      operation: "searchCloudEvents",
      arguments: {
        body: { filter: { and: [{ property: "/subject", operator: "IN", values: ["/fabric/v4/connections/*"] }] } },
      },
    });
    expect(JSON.stringify(read)).toContain('"previousValue":"<hidden>"');
    log(
      "prod-aws-pri",
      "connection.attribute.changed",
      1,
      change(
        { op: "add", path: "/additionalInfo", value: JSON.stringify([{ key: "secretKey", value: secret }]) },
        { op: "replace", path: "/zSide", value: JSON.stringify({ accessPoint: { authenticationKey: secret } }) },
      ),
    );
    const answer = await call(TOOL);
    expect(
      fieldsIn(answer)
        .flat()
        .map(({ to }) => to),
    ).toEqual(["<hidden>", "<hidden>", "<hidden>"]);
    expect(JSON.stringify(answer)).not.toContain(SECRET_MARKER);
  });

  test("an update of which Fabric keeps nothing says so, and does not borrow the latest change", async () => {
    const { call, send, log, row, simulator } = await historySetup();
    log("prod-aws-pri", "connection.attribute.changed", 5);
    await send("PATCH", `connections/${row("prod-aws-pri").uuid}`, [
      { op: "replace", path: "/name", value: "cloud-a" },
    ]);
    const renamed = [{ field: "name", from: "prod-aws-pri", to: "cloud-a" }];
    expect(fieldsIn(await call(TOOL))).toEqual(["not given by Fabric", renamed]);
    simulator.inject({ operation: "getConnectionByUuid", status: 403, times: ALWAYS });
    const answer = await call(TOOL, { fresh: true });
    expect([answer.partial, ...fieldsIn(answer)]).toEqual([true, expect.stringMatching(/^not read/), renamed]);
  });
});

describe("What happened to this link last night?", () => {
  test("its changes, its BGP, its status and its port's are one timeline, without its partner's", async () => {
    const { call, log } = await historySetup();
    log("da-port-1", "port.status.down", 9);
    log("payments-aws-pri", "connection.attribute.changed", 8.5, { authtype: "user", authid: "ada" });
    log("payments-aws-pri", "connection.status.down", 8, { severitytext: "ERROR" });
    for (const [index, step] of ["idle", "connect", "active", "established"].entries())
      log("payments-aws-pri", `connection_bgpipv4_session.status.${step}`, 7 - index);
    log("payments-aws-sec", "connection.status.down", 6);
    log("payments-aws-pri", "connection.status.up", 30);
    const { findings } = await call(TOOL, { resource: "payments-aws-pri", since: "12h" });
    expect(findings).toMatchObject([{ kind: "user_change", name: "payments-aws-pri" }]);
    expect(findings[0].timeline.map(({ event }) => event)).toEqual([
      "port.status.down",
      "attribute.changed",
      "status.down",
      "connection_bgpipv4_session.status.idle",
      "connection_bgpipv4_session.status.established",
    ]);
  });

  test("flapping does not push out the change before it", async () => {
    const { call, log } = await historySetup();
    log("prod-aws-pri", "connection.attribute.changed", 11, { authtype: "user", authid: "ada" });
    for (let index = 0; index < 100; index++)
      log("prod-aws-pri", `connection.status.${index % 2 ? "up" : "down"}`, 10 - index / 10);
    const [{ timeline, earlier }] = (await call(TOOL, { resource: "prod-aws-pri", since: "12h" })).findings;
    expect([timeline[0].by, timeline.length, earlier.events]).toEqual(["ada", 41, 60]);
  });

  test("a router's are those of its connections, and the whole estate's are not downloaded", async () => {
    const { call, simulator } = await insightSetup({ statusEvents: 3000 });
    const { result, operations } = await during(simulator, () => call(TOOL, { since: "24h" }));
    expect(result.counts.noise_not_downloaded).toBeGreaterThan(2000);
    expect(operations.filter((each) => each === "searchCloudEvents").length).toBeLessThan(20);
    const answer = await call(TOOL, { resource: "sv-lab-router", since: "24h" });
    expect(JSON.stringify(findingOf(answer, "status_change", "staging-azure-pri").timeline)).toContain("status.idle");
  });
});

describe("How available was it last month?", () => {
  test("the month's outages and their lengths, without an older one", async () => {
    const { call, simulator } = await insightSetup();
    const { uuid, minutes } = simulator.planted.find(({ kind }) => kind === "outages");
    const { link } = (await call(TOOL, { resource: uuid, since: "30d" })).availability;
    expect(link.outages.map(({ length }) => length)).toEqual(minutes.map((count) => `${count}m`));
    expect(link).toMatchObject({ percent: 99.886, down_for: "49m" });
    expect(link).not.toHaveProperty("not_covered");

    const longer = (await call(TOOL, { resource: uuid, since: "60d" })).availability.link;
    expect(longer).toMatchObject({
      percent: "unknown",
      down_for: "2h 19m",
      not_covered: [{ length: expect.stringMatching(/^1[78]d/) }],
    });
    const silent = simulator.decoys.find(({ kind }) => kind === "no_history");
    expect((await call(TOOL, { resource: silent.uuid, since: "30d" })).availability.link).toEqual({
      percent: "unknown",
      not_covered: [{ from: expect.any(String), until: "now", length: "30d" }],
    });
  });

  // Times are hours ago, in a window of the last 100.
  test.each([
    ["its record says that it has been up throughout", [], ["UP", 500], { percent: 100, outages: [] }],
    [
      "an outage began before the window",
      [
        ["down", 110],
        ["up", 90],
      ],
      ["UP", 90],
      { percent: 90 },
    ],
    [
      "it is still down",
      [
        ["up", 200],
        ["down", 25],
      ],
      ["DOWN", 25],
      { percent: 75, outages: [{ until: "now" }] },
    ],
    [
      "it was down for a second",
      [
        ["up", 200],
        ["down", 5],
        ["up", 5 - 1 / 3600],
      ],
      ["UP", 5],
      { percent: 99.999 },
    ],
    ["it is on a stream, and has not changed since its last event", [["up", 200]], ["UP"], { percent: 100 }],
    [
      "its record has a change that no event tells of",
      [["up", 200]],
      ["UP", 40],
      { percent: "unknown", percent_at_least: 40 },
    ],
    ["it is down, and no event says since when", [["up", 200]], ["DOWN"], { percent: "unknown" }],
    [
      "it came up twice in a row",
      [
        ["up", 200],
        ["up", 30],
      ],
      ["UP", 30],
      { percent: "unknown", percent_at_least: 30 },
    ],
  ])("when %s", async (_, events, present, expected) => {
    const { call, log, setState, ago } = await historySetup();
    for (const [state, hours] of events) log("payments-aws-pri", `connection.status.${state}`, hours);
    setState("payments-aws-pri", ...present);
    const until = expected.outages?.length ? undefined : ago(0);
    const { link } = (await call(TOOL, { resource: "payments-aws-pri", since: ago(100), until })).availability;
    const about = (percent) => (typeof percent === "number" && !until ? expect.closeTo(percent, 1) : percent);
    expect(link).toMatchObject({ ...expected, percent: about(expected.percent) });
  });

  test("a link on no stream is not known to have stayed as its last event left it", async () => {
    const { call, log, setState } = await historySetup({ connections: 20 });
    log("office-lan-pri", "connection.status.up", 200);
    setState("office-lan-pri", "UP");
    expect((await call(TOOL, { resource: "office-lan-pri" })).availability.link.percent).toBe("unknown");
  });

  test("each BGP session has its own figure", async () => {
    const { call } = await insightSetup();
    const { availability } = await call(TOOL, { resource: "prod-aws-sec", since: "2d" });
    expect(availability).toMatchObject({
      link: { percent: 100 },
      bgp_ipv4: { percent: "unknown", outages: [{ length: "1m" }] },
      bgp_ipv6: { percent: 100 },
    });
  });
});

test.each([
  ["When is Equinix's maintenance, and what does it hit?", "maintenance"],
  ["is there an incident at Equinix", "maintenance"],
  ["What exactly changed?", "findings"],
  ["What happened to this link last night?", "findings"],
  ["How available was it last month?", "availability"],
  ["uptime of a port", "availability"],
])("fabric_describe leads %j to a call that answers it", async (topic, field) => {
  const { call } = await insightSetup();
  const [{ tool, example }] = (await call("fabric_describe", { topic })).one_call;
  const answer = await call(tool, { ...example, resource: example.resource && "payments-aws-pri" });
  expect(Object.keys(answer[field])).not.toEqual([]);
});

describe("a window in everyday words", () => {
  test.each(["yesterday", "last month"])("%s is that whole period, and the schema names it", async (words) => {
    const { call, client, simulator } = await historySetup();
    const { tools } = await client.listTools();
    expect(JSON.stringify(tools.find(({ name }) => name === TOOL)?.inputSchema)).toContain(words);
    const now = new Date(simulator.now());
    const [year, month, day] = [now.getUTCFullYear(), now.getUTCMonth(), now.getUTCDate()];
    const [from, after] =
      words === "yesterday"
        ? [Date.UTC(year, month, day - 1), Date.UTC(year, month, day)]
        : [Date.UTC(year, month - 1), Date.UTC(year, month)];
    const asked = { resource: "payments-aws-pri", since: words };
    expect((await call(TOOL, { ...asked, until: words })).window).toEqual({
      from: new Date(from).toISOString(),
      to: new Date(after - 1).toISOString(),
    });
    expect((await call(TOOL, asked)).notes.join()).toContain("give that as until too");
  });

  test("last night needs the person's time zone, and a window that is backwards is shown", async () => {
    const { refused } = await historySetup();
    expect((await refused(TOOL, { since: "last night" })).message).toMatch(/time zone.*T18:00-05:00.*It is now/);
    expect((await refused(TOOL, { until: "30d" })).message).toMatch(/would run from \d{4}.* to \d{4}/);
  });
});
