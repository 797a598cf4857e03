import { describe, expect, it } from "vitest";
import { CHANGE_TYPES } from "../../src/resources/change-types.ts";
import { SECRET_MARKER } from "../../src/simulator/index.ts";
import { changeSetup } from "./support.ts";
import { workingChange } from "./working-specs.ts";

const bgpOf = (ids: any) => ({ connection_uuid: ids.routerConnection, uuid: ids.bgpProtocol });
const subscriptionOf = (ids: any) => ({ stream_uuid: ids.stream, uuid: ids.streamSubscription });

describe("a BGP update", () => {
  it("turns on BFD, keeps the key and every other field, and never shows the key", async () => {
    const { ids, estate, make, getChange, call } = await changeSetup();
    const settings = {
      asOverrideEnabled: true,
      bgpIpv4: { inboundMED: 70, outboundASPrependCount: 3 },
      bgpIpv6: { enabled: false },
      newerSetting: 7,
    };
    estate.update("routingProtocols", ids.bgpProtocol, { ...settings, bfd: undefined });
    const stable = () => {
      const { change, changelog, changeLog, bfd, bgpIpv4, bgpIpv6, ...rest }: any = estate.get(
        "routingProtocols",
        ids.bgpProtocol,
      );
      return { ...rest, sessions: [bgpIpv4, bgpIpv6].map(({ operation, ...session }) => session) };
    };
    const before = stable();
    expect(before.bgpAuthKey).toContain(SECRET_MARKER);

    const { proposal, outcome, form } = await make("routing_protocol_update", {
      ...bgpOf(ids),
      bfd_enabled: true,
      bfd_interval_ms: 300,
    });
    expect(stable()).toEqual(before);
    expect(estate.get("routingProtocols", ids.bgpProtocol).bfd).toEqual({ enabled: true, interval: "300" });
    expect(form).toContain("bgpAuthKey = <kept>");
    expect(form).toContain("BFD enabled: (not set) → on");
    const shown = [proposal, outcome, form, await getChange(outcome), await call("fabric_get_change")];
    expect(JSON.stringify(shown)).not.toContain(SECRET_MARKER);
  });

  it("does not take the key to a new peer", async () => {
    const { ids, estate, refusal, make } = await changeSetup();
    estate.update("routingProtocols", ids.directProtocol, { directIpv4: { equinixIfaceIp: "192.0.2.1/29" } });
    const spec = { ...bgpOf(ids), ipv4: { peer_ip: "192.0.2.5" } };
    expect(await refusal("routing_protocol_update", spec)).toContain("bgpAuthKey would follow it there");

    const { sent, proposal } = await make("routing_protocol_update", { ...spec, bgp_auth_key: "a-new-key" });
    expect(sent).toMatchObject({ bgpAuthKey: "a-new-key", bgpIpv4: { customerPeerIp: "192.0.2.5" } });
    expect(JSON.stringify(proposal)).not.toContain("a-new-key");
  });

  it("does not take the key to the peer of a new address family", async () => {
    const { ids, estate, refusal } = await changeSetup();
    const { customerPeerIp }: any = estate.get("routingProtocols", ids.bgpProtocol).bgpIpv6;
    estate.update("routingProtocols", ids.bgpProtocol, { bgpIpv6: undefined });
    expect(await refusal("routing_protocol_update", { ...bgpOf(ids), ipv6: { peer_ip: customerPeerIp } })).toContain(
      "would follow",
    );
  });

  it("does not tell a right guess of the key from a wrong one", async () => {
    const { ids, estate, propose } = await changeSetup();
    const guess = async (bgp_auth_key: unknown) => {
      const { before, after, effects, warnings, compiled_request } = await propose("routing_protocol_update", {
        ...bgpOf(ids),
        bgp_auth_key,
      });
      return { before, after, effects, warnings, compiled_request };
    };
    expect(await guess(estate.get("routingProtocols", ids.bgpProtocol).bgpAuthKey)).toEqual(await guess("wrong"));
  });

  it("is refused when the key comes back as asterisks, unless it only switches a session", async () => {
    const { ids, estate, refusal, make } = await changeSetup();
    estate.update("routingProtocols", ids.bgpProtocol, { bgpAuthKey: "********" });
    expect(await refusal("routing_protocol_update", { ...bgpOf(ids), as_override: true })).toContain(
      "does not give back bgpAuthKey",
    );
    const { sent } = await make("routing_protocol_update", { ...bgpOf(ids), ipv6: { enabled: false } });
    expect(sent).toEqual([{ op: "replace", path: "/bgpIpv6/enabled", value: false }]);
  });
});

describe("a stream subscription's credential", () => {
  it("is kept, unseen, while the address stays", async () => {
    const { ids, estate, make } = await changeSetup();
    const { sink }: any = estate.get("streamSubscriptions", ids.streamSubscription);
    const { sent, form } = await make("stream_subscription_update", {
      ...subscriptionOf(ids),
      body: { sink: { batchSizeMax: 20 } },
    });
    expect(sent.sink).toEqual({ ...sink, batchSizeMax: 20 });
    expect(form).toContain("sink.credential.accessToken = <kept>");
    expect(form).not.toContain(SECRET_MARKER);
  });

  it.each([
    { uri: "https://elsewhere.example.net/collector" },
    { uri: "https://splunk.example.com/another-tenant" },
    { host: "elsewhere.example.net" },
    { settings: { metricUri: "https://elsewhere.example.net/metrics" } },
  ])("does not follow %j", async (sink) => {
    const { ids, refusal, simulator } = await changeSetup();
    const text = await refusal("stream_subscription_update", { ...subscriptionOf(ids), body: { sink } });
    expect(text).toContain("sink.credential.accessToken would follow it there");
    expect(text).not.toContain(SECRET_MARKER);
    expect(simulator.writes()).toEqual([]);
  });

  it("is left behind by a new credential, or a sink of another type", async () => {
    const { ids, make } = await changeSetup();
    const uri = "https://elsewhere.example.net/in";
    for (const sink of [
      { uri, credential: { accessToken: "a-new-token" } },
      { uri, type: "SLACK" },
    ]) {
      const { sent, proposal } = await make("stream_subscription_update", { ...subscriptionOf(ids), body: { sink } });
      expect(sent.sink).toMatchObject(sink);
      expect(JSON.stringify([sent, proposal])).not.toContain(SECRET_MARKER);
      expect(JSON.stringify(proposal)).not.toContain("a-new-token");
      expect(Boolean(sent.sink.credential)).toBe("credential" in sink);
    }
  });

  it.each([
    { credential: { accessToken: "****1234" } },
    { credential: { accessToken: undefined } },
    { credential: undefined },
  ])("stops the update when Fabric gives back %j", async (sink) => {
    const { ids, estate, refusal } = await changeSetup();
    estate.update("streamSubscriptions", ids.streamSubscription, { sink });
    expect(
      await refusal("stream_subscription_update", { ...subscriptionOf(ids), body: { name: "renamed" } }),
    ).toContain("does not give back sink.credential");
  });
});

describe("an update", () => {
  const MOVES: [string, string, string, any][] = [
    ["connection_update", "connections", "routerConnection", { bandwidth: 500 }],
    ["router_update", "routers", "router", { package: { code: "ADVANCED" } }],
    ["app_link_update", "appLinks", "appLink", { bandwidth: 50 }],
    ["service_profile_update", "serviceProfiles", "ownProfile", { description: "Edited elsewhere" }],
    // A replace would put back the old value of a field that it does not change.
    ["routing_protocol_update", "routingProtocols", "bgpProtocol", { bgpIpv4: { outboundMED: 9 } }],
    ["routing_protocol_update", "routingProtocols", "bgpProtocol", { bgpAuthKey: "rotated" }],
  ];
  it.each(MOVES)("%s is not sent once %s has moved", async (name, collection, id, fields) => {
    const { simulator, propose, confirm } = await changeSetup();
    const proposal = await propose(name, workingChange(simulator, name).spec);
    simulator.estate.update(collection as any, (simulator.ids as any)[id], fields);
    const outcome = await confirm(proposal);
    expect(outcome.executed).toBe(false);
    expect(JSON.stringify(outcome)).toContain("before_moved");
    expect(simulator.writes()).toEqual([]);
  });

  it.each(
    CHANGE_TYPES.filter(
      ({ name, kind }) => kind !== "create" && kind !== "action" && !/^app_(service|subscription)_update/.test(name),
    ),
  )("$name is refused as a no-op the second time", async ({ name }) => {
    const { simulator, make, refusal } = await changeSetup();
    const { spec } = workingChange(simulator, name);
    await make(name, spec);
    expect(await refusal(name, spec)).toContain("no_change");
  });

  it("sends only what differs, and keeps other types of notification", async () => {
    const { ids, estate, make } = await changeSetup();
    const alerts = { type: "BANDWIDTH_ALERT", emails: ["capacity@example.com"] };
    estate.update("connections", ids.routerConnection, {
      notifications: [{ type: "ALL", emails: ["old@example.com"] }, alerts],
    });
    const { sent } = await make("connection_update", {
      uuid: ids.routerConnection,
      bandwidth_mbps: 1000,
      notification_emails: ["new@example.com"],
    });
    expect(sent).toEqual([
      { op: "replace", path: "/notifications", value: [{ type: "ALL", emails: ["new@example.com"] }, alerts] },
    ]);
  });

  it("leaves an attached asset's metrics on when the spec does not say", async () => {
    const { ids, refusal } = await changeSetup();
    expect(
      await refusal("stream_asset_attach", { stream_uuid: ids.stream, asset_type: "ports", asset_uuid: ids.port }),
    ).toContain("no_change");
  });
});

describe("an operator", () => {
  it("can update, attach and detach, and cannot create", async () => {
    const { simulator, make, refusal } = await changeSetup({ env: { EQUINIX_MCP_LEVEL: "fabricOperator" } });
    for (const { name, kind } of CHANGE_TYPES) {
      const { spec } = workingChange(simulator, name);
      if (kind === "create") expect(await refusal(name, spec), name).toContain("refused_by_level");
      else await make(name, spec);
    }
    expect(simulator.writes()).toHaveLength(CHANGE_TYPES.filter(({ kind }) => kind !== "create").length);
  });

  it("cannot retry an order, which a manager can", async () => {
    for (const level of ["fabricOperator", "fabricManager"]) {
      const { ids, estate, make, refusal } = await changeSetup({ env: { EQUINIX_MCP_LEVEL: level } });
      estate.update("connections", ids.routerConnection, {
        state: "FAILED",
        operation: { equinixStatus: "NOT_PROVISIONED" },
      });
      const spec = { uuid: ids.routerConnection, type: "CONNECTION_CREATION_RETRY" };
      if (level === "fabricOperator") expect(await refusal("connection_action", spec)).toContain("refused_by_level");
      else expect((await make("connection_action", spec)).proposal.price_context).toMatchObject({ priced: true });
    }
  });
});
