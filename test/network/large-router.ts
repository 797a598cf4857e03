/**
 * Two new routers with this many redundant pairs between them and two ports, ordered straight from the simulator.
 * The primaries are on "big-router-1". Both legs of a pair hear one prefix, and carry a tenth of what they can.
 */
export async function addLargeRouters(simulator: any, pairs: number) {
  const { estate, ids, url } = simulator;
  const headers = { authorization: `Bearer ${simulator.issueToken()}`, "content-type": "application/json" };
  async function post(path: string, body: any): Promise<any> {
    const reply = await fetch(`${url}/fabric/v4/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
    if (!reply.ok) throw new Error(await reply.text());
    return reply.json();
  }
  const { account, project, notifications } = estate.get("routers", ids.router);
  for (const [side, port] of [ids.port, ids.secondPort].entries()) {
    const router = await post("routers", {
      type: "XF_ROUTER",
      name: `big-router-${side + 1}`,
      location: { metroCode: side ? "NY" : "DC" },
      package: { code: "PREMIUM" },
      account,
      project,
      notifications,
    });
    for (let pair = 0; pair < pairs; pair++) {
      const group = estate.connections.find(({ name }) => name === `big-${pair}-pri`)?.redundancy.group;
      const { uuid } = await post("connections", {
        type: "IP_VC",
        name: `big-${pair}-${side ? "sec" : "pri"}`,
        bandwidth: 10,
        notifications,
        redundancy: group && { priority: "SECONDARY", group },
        aSide: { accessPoint: { type: "CLOUD_ROUTER", router: { uuid: router.uuid } } },
        zSide: {
          accessPoint: { type: "COLO", port: { uuid: port }, linkProtocol: { type: "DOT1Q", vlanTag: 3000 + pair } },
        },
      });
      const protocols = `connections/${uuid}/routingProtocols`;
      await post(protocols, { type: "DIRECT", directIpv4: { equinixIfaceIp: `198.18.${pair}.1/30` } });
      await post(protocols, {
        type: "BGP",
        customerAsn: 64_600 + pair,
        bgpIpv4: { customerPeerIp: `198.18.${pair}.2` },
      });
      estate.setAnnouncements(uuid, [`100.64.${pair}.0/24`]);
      estate.setTraffic("connections", uuid, { load: 0.1 });
    }
  }
  estate.refreshRoutes();
}
