import { countTokens } from "gpt-tokenizer";
import { describe, expect, it } from "vitest";
import { CHANGE_TYPES } from "../../src/resources/change-types.ts";
import { changeSetup } from "./support.ts";
import { spare, unroutedConnection } from "./working-specs.ts";

describe("our own checks", () => {
  it("hold routing to its order, its subnet and the router's other subnets", async () => {
    const { simulator, ids, estate, make, refusal } = await changeSetup();
    const connection_uuid = unroutedConnection(simulator);
    const create = (spec: any) => refusal("routing_protocol_create", { connection_uuid, ...spec });
    const bgp = (peer_ip: string) => ({ type: "BGP", customer_asn: 65010, ipv4: { peer_ip } });
    estate.update("routingProtocols", ids.directProtocol, { directIpv4: { equinixIfaceIp: "198.51.100.1/30" } });

    expect(await create(bgp("192.0.2.2"))).toContain("no DIRECT protocol, which must come before BGP");
    expect(await create({ type: "DIRECT", equinix_ipv4: "198.51.100.9/28" })).toContain(
      'overlaps 198.51.100.0/30 of connection \\"prod-aws-pri',
    );
    const direct = await make("routing_protocol_create", {
      connection_uuid,
      type: "DIRECT",
      equinix_ipv4: "192.0.2.1/30",
    });
    expect(direct.proposal.validation).toEqual({
      by: "local_checks",
      checks: ['The connection "unrouted" exists and has settled.', "The subnet overlaps no other on the router."],
    });
    expect(await create({ type: "DIRECT", equinix_ipv4: "192.0.2.5/30" })).toContain("already has a DIRECT");
    expect(await create(bgp("192.0.2.6"))).toContain("outside the DIRECT subnet 192.0.2.0/30");
    expect(await create(bgp("192.0.2.1"))).toContain("Equinix's own address");
    expect(await create({ ...bgp("192.0.2.2"), ipv6: { peer_ip: "2001:db8::2" } })).toContain("no IPv6 subnet");
    expect(await create({ ...bgp("192.0.2.2"), equinix_ipv4: "192.0.2.1/30" })).toContain("does not apply to BGP");

    const { form, sent } = await make("routing_protocol_create", { connection_uuid, ...bgp("192.0.2.2") });
    expect(form).toContain("Fabric has no dry run for this");
    expect(form).toContain("The peer is inside the DIRECT subnet.");
    expect(sent).toEqual({ type: "BGP", customerAsn: 65010, bgpIpv4: { customerPeerIp: "192.0.2.2", enabled: true } });
  });

  it("refuse a resource that is missing, changing or dead", async () => {
    const { ids, estate, refusal } = await changeSetup();
    const rename = (uuid: string) => refusal("router_update", { uuid, name: "renamed" });
    expect(await rename(ids.port)).toContain("not_found");
    estate.update("routers", ids.router, { change: { status: "REQUESTED" } });
    expect(await rename(ids.router)).toContain("has not settled");
    estate.update("routers", ids.router, { state: "DEPROVISIONED" });
    expect(await rename(ids.router)).toContain("is being deleted");
  });

  it("hold bandwidth to the profile and the package", async () => {
    const { ids, estate, refusal, propose } = await changeSetup();
    const uuid = ids.routerConnection;
    expect(await refusal("connection_update", { uuid, bandwidth_mbps: 1234 })).toMatch(
      /offers 50, .* Mbps, and not 1234/,
    );
    expect((await propose("connection_update", { uuid, bandwidth_mbps: 2000 })).validation).toMatchObject({
      by: "fabric_dry_run",
      checks: expect.arrayContaining([
        expect.stringMatching(/service profile .* allows 2000/),
        expect.stringMatching(/package allows 2000/),
      ]),
    });
    expect(await refusal("router_update", { uuid: ids.router, package: "LAB" })).toMatch(/LAB allows \d+/);
    estate.update("routers", ids.router, { package: { code: "LAB" } });
    expect(await refusal("connection_update", { uuid, bandwidth_mbps: 2000 })).toContain("LAB package allows");
  });

  it("hold a filter's prefixes to its family, and to being networks and new", async () => {
    const { simulator, ids, estate, refusal } = await changeSetup();
    const add = (...prefixes: string[]) =>
      refusal("route_filter_rules_create", {
        route_filter_uuid: ids.routeFilter,
        rules: prefixes.map((prefix) => ({ prefix })),
      });
    expect(await add("10.1.2.3/16")).toContain("has host bits set; the network is 10.1.0.0/16");
    expect(await add("10.1.0.0")).toContain("must be a prefix");
    expect(await add("2001:db8::/32")).toContain("is for IPv4");
    expect(await add("10.10.0.0/16")).toContain("two rules for 10.10.0.0/16");
    expect(await add("10.7.0.0/16", "10.7.0.0/16")).toContain("two rules for 10.7.0.0/16");

    estate.update("routingProtocols", ids.bgpProtocol, { bgpIpv6: undefined });
    const route_filter_uuid = spare(simulator, "routeFilters", { type: "BGP_IPv6_PREFIX_FILTER" });
    const attach = { route_filter_uuid, connection_uuid: ids.routerConnection, direction: "INBOUND" };
    expect(await refusal("route_filter_attach", attach)).toContain("no IPv6 BGP session");
    expect(await refusal("route_filter_attach", { ...attach, connection_uuid: ids.redundantPair.primary })).toContain(
      "not on a Cloud Router",
    );
  });

  it("want an asset on the stream before an alert on it", async () => {
    const { simulator, ids, refusal } = await changeSetup();
    const assets = [{ type: "connections", uuid: unroutedConnection(simulator) }];
    const rule = { stream_uuid: ids.stream, name: "usage", metrics: ["m"], method: "THRESHOLD", assets };
    expect(await refusal("alert_rule_create", rule)).toContain("needs warning_threshold or critical_threshold");
    expect(await refusal("alert_rule_create", { ...rule, warning_threshold: 1 })).toContain("not yet attached");
  });

  it("hold Fabric's own body to the catalogue, with every problem at once and no call", async () => {
    const { simulator, refusal } = await changeSetup();
    const text = await refusal("app_link_create", { body: { type: "APP_LINK", nmae: "x", bandwidth: "100" } });
    for (const words of [
      "invalid_spec",
      "Did you mean name",
      "body.bandwidth: must be a whole number",
      "body.router: required",
    ])
      expect(text).toContain(words);
    expect(await refusal("router_update", { uuid: simulator.ids.router })).toContain("needs a field to set");
    expect(simulator.requests.filter(({ operation }) => operation !== "token")).toEqual([]);
  });
});

describe("fabric_describe", () => {
  it("gives every change type's example in under 1,500 tokens, and the body of each operation that it points to", async () => {
    const { call } = await changeSetup();
    for (const { name, example } of CHANGE_TYPES) {
      const described = await call("fabric_describe", { topic: name });
      expect(described.example).toEqual({ change_type: name, spec: example });
      expect(countTokens(JSON.stringify(described)), name).toBeLessThan(1500);
      const [, topic] = /with topic (\w+) lists/.exec(String(described.notes)) ?? [];
      if (!topic) continue;
      const fields = JSON.stringify(await call("fabric_describe", { topic }));
      for (const field of Object.keys((example as any).body ?? { notifications: [] }))
        expect(fields, topic).toContain(field);
    }
  });
});
