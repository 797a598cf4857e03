import { expect, test } from "vitest";
import { openEstate } from "../../../src/resources/index.ts";
import { protocolOf } from "../../../src/resources/routing-protocols/model.ts";
import { protocolsOf, sessionsOf } from "../../../src/resources/routing-protocols/search.ts";
import { exampleRows } from "../../support/example-rows.ts";
import { HAS_DOCUMENTS } from "../../support/openapi.ts";

const BGP = {
  uuid: "bgp",
  type: "BGP",
  state: "PROVISIONED",
  customerAsn: "65010",
  equinixAsn: 13531,
  bgpAuthKey: "a-key",
  bfd: { enabled: true, interval: "300" },
  bgpIpv4: {
    customerPeerIp: "192.0.2.2",
    equinixPeerIp: "192.0.2.1",
    outboundASPrependCount: 3,
    inboundMED: 10,
    outboundMED: 20,
    routesMax: 100,
    operation: { operationalStatus: "UP", opStatusChangedAt: "2026-01-01T00:00:00Z" },
  },
  bgpIpv6: { customerPeerIp: "2001:db8::2", enabled: false },
};

test("a session has its ASNs, addresses and BFD, and says that it has a key without holding it", () => {
  const protocol = protocolOf(BGP);
  expect(protocol.sessions[0]).toEqual({
    protocolUuid: "bgp",
    family: 4,
    state: "up",
    since: "2026-01-01T00:00:00Z",
    peerIp: "192.0.2.2",
    equinixIp: "192.0.2.1",
    asn: 65010,
    equinixAsn: 13531,
    hasKey: true,
    bfd: { enabled: true, intervalMs: 300 },
    asOverride: false,
    prependCount: 3,
    inboundMed: 10,
    outboundMed: 20,
    routesMax: 100,
  });
  expect(JSON.stringify(protocol)).not.toContain("a-key");
  expect(protocolOf({ bgpIpv4: {}, bgpAuthKey: "" }).sessions).toMatchObject([
    { hasKey: false, bfd: { enabled: false } },
  ]);
});

test.each([
  ["PROVISIONED", undefined, "unknown"],
  ["PROVISIONED", "DOWN", "down"],
  ["PROVISIONING", "DOWN", "provisioning"],
  ["REPROVISIONING", "UP", "up"],
  ["DEPROVISIONING", "DOWN", "provisioning"],
  ["FAILED", undefined, "down"],
])("a protocol that is %s, whose session is %s, is %s", (state, operationalStatus, expected) => {
  expect(protocolOf({ state, bgpIpv4: { operation: { operationalStatus } } }).sessions[0].state).toBe(expected);
});

test("a connection's protocols and sessions leave out a deleted protocol", async () => {
  const direct = { type: "DIRECT", directIpv4: { equinixIfaceIp: "192.0.2.1/30" } };
  const estate = openEstate({
    read: async () => ({ data: [{ ...BGP, uuid: "old", state: "DEPROVISIONED" }, direct, BGP] }),
  });
  expect((await protocolsOf(estate, "link")).map(({ interfaces }) => interfaces[4])).toEqual([
    "192.0.2.1/30",
    undefined,
  ]);
  expect(await sessionsOf(estate, "link")).toMatchObject([
    { protocolUuid: "bgp", family: 4, state: "up" },
    { protocolUuid: "bgp", family: 6, state: "disabled" },
  ]);
});

test.skipIf(!HAS_DOCUMENTS)("Equinix's example protocols have their peers", () => {
  for (const row of exampleRows("getConnectionRoutingProtocols")) {
    expect(protocolOf(row).sessions.map(({ peerIp }) => peerIp)).toEqual(
      [row.bgpIpv4, row.bgpIpv6].flatMap((one) => one?.customerPeerIp ?? []),
    );
  }
});
