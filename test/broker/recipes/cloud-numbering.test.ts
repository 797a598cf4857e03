import fc from "fast-check";
import { expect, test } from "vitest";
import { freePeerings, otherHost } from "../../../src/resources/routing-protocols/subnets.ts";
import { parsePrefix } from "../../../src/util/prefixes.ts";
import { cloudSetup, connectTo, PORTS, ROUTERS } from "./clouds.ts";

const numberOf = (address: string) => address.split(".").reduce((sum, byte) => sum * 256 + Number(byte), 0);
function spanOf(text: string) {
  const [address, length] = text.split("/");
  const size = 2 ** (32 - Number(length));
  const first = Math.floor(numberOf(address) / size) * size;
  return [first, first + size - 1];
}
function overlap(a: string, b: string) {
  const [[aFirst, aLast], [bFirst, bLast]] = [spanOf(a), spanOf(b)];
  return aFirst <= bLast && bFirst <= aLast;
}

// Crowded where the recipe looks first.
const prefix = (ranges: string[], shortest: number) =>
  fc
    .tuple(fc.constantFrom(...ranges), fc.constantFrom(253, 254), fc.nat(40), fc.integer({ min: shortest, max: 31 }))
    .map(([range, third, last, length]) => `${range}.${third}.${last}/${length}`);

test("peering subnets overlap nothing taken, nor each other, and are missing only when every range is covered", () => {
  const taken = fc.array(prefix(["192.168", "172.30", "10.255"], 12), { maxLength: 12 });
  fc.assert(
    fc.property(taken, (texts) => {
      const free = freePeerings(
        "private",
        texts.map((text) => parsePrefix(text)!),
      );
      const isCovered = (range: string) =>
        texts.some((text) => text.startsWith(range) && Number(text.split("/")[1]) <= 19);
      expect(free === undefined).toBe(["192", "172", "10."].every(isCovered));
      const subnets = free?.peerings.map(({ equinix_ipv4 }) => equinix_ipv4) ?? [];
      for (const { equinix_ipv4: ours, peer_ip } of free?.peerings ?? []) {
        expect([...texts, ...subnets].filter((other) => overlap(other, ours))).toEqual([ours]);
        const [first] = spanOf(ours);
        expect([numberOf(ours.split("/")[0]), numberOf(peer_ip)]).toEqual([first + 1, first + 2]);
        expect(otherHost(ours)).toBe(peer_ip);
      }
    }),
    { seed: 17, numRuns: 400 },
  );
});

test("Fabric takes the VLANs and subnets of one order after another, whatever is reserved or routed", async () => {
  const { simulator, run, orders, protocols } = await cloudSetup();
  const { estate, ids } = simulator;
  const rounds = fc.sample(
    fc.record({
      reserved: fc.array(
        fc.tuple(fc.constantFrom(ids.port, ids.secondPort), fc.integer({ min: 2, max: 30 }), fc.nat(4)),
      ),
      routes: fc.array(prefix(["192.168"], 27), { maxLength: 4 }),
      from: fc.constantFrom(PORTS, [PORTS[0], PORTS[0]]),
    }),
    { seed: 17, numRuns: 4 },
  );
  const announced: string[] = [];
  for (const [round, { reserved, routes, from }] of rounds.entries()) {
    for (const [port, first, more] of reserved)
      estate.add("vlans", { state: "RESERVED", type: "DOT1Q", vlanTagMin: first, vlanTagMax: first + more }, port);
    announced.push(...routes);
    estate.setAnnouncements(round % 2 ? ids.routerConnection : ids.secondRouterConnection, announced);
    estate.refreshRoutes();
    const earlier = protocols("DIRECT").map(({ directIpv4 }) => directIpv4.equinixIfaceIp);

    expect((await run(connectTo("AWS", from, { name: `tagged-${round}` }))).state).toBe("executed");
    const [one, two] = orders()
      .slice(-2)
      .map(({ aSide }) => aSide.accessPoint.linkProtocol.vlanTag);
    expect(one === two).toBe(from[0] !== from[1]);
    const routed = connectTo("Example Carrier WAN", ROUTERS, { name: `routed-${round}`, peer_asn: 65_100 });
    expect((await run(routed)).state).toBe("executed");
    for (const { directIpv4 } of protocols("DIRECT").slice(-2))
      expect([...announced, ...earlier].filter((other) => overlap(other, directIpv4.equinixIfaceIp))).toEqual([]);
  }
  expect(orders()).toHaveLength(16);
});
