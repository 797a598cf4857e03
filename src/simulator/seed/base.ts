import { fakeSecret } from "../accounts.ts";
import { pick, type Row } from "../json.ts";
import { locationOf } from "../resources/metros.ts";
import { networks } from "../resources/networks.ts";
import { serviceProfiles } from "../resources/service-profiles.ts";
import { type Side, serviceTokens } from "../resources/service-tokens.ts";
import { reserveVlan } from "../resources/vlans.ts";
import { DAY, iso } from "../state/clock.ts";
import { type Builder, NOTIFICATIONS } from "./builder.ts";
import { offer, offeredIn, seedReference } from "./reference.ts";

const TEN_GIGABIT = { physicalPortsSpeed: 10_000, physicalPortsType: "10GBASE_LR" };

export function seedProjects({ org }: Builder) {
  const project = (projectName: string, projectId: string): Row => {
    const parentOrganizationId = String(org.customer.account.orgId);
    org.store.projects.add({
      projectId,
      projectName,
      parentOrganizationId,
      inboxResource: false,
      silentProject: false,
      labels: {},
    });
    return { projectId };
  };
  return {
    production: project("Production", org.random.uuid()),
    staging: project("Staging", org.random.uuid()),
    // Older projects have digits for an id.
    analytics: project("Analytics", `7700000000${org.customer.account.orgId}`),
  };
}

export function addToken(builder: Builder, name: string, side: Side, port: Row, vlanTag: number): Row {
  const accessPointSelectors = [{ type: "COLO", port: pick(port, "uuid"), linkProtocol: { type: "DOT1Q", vlanTag } }];
  const limits = side === "aSide" ? { bandwidthLimit: 1000 } : { supportedBandwidths: [50, 100, 200, 500, 1000] };
  return builder.add(serviceTokens, {
    type: "VC_TOKEN",
    name,
    expirationDateTime: iso(builder.actor.now + 90 * DAY),
    connection: { type: "EVPL_VC", allowRemoteConnection: true, ...limits, [side]: { accessPointSelectors } },
    notifications: [{ type: "NOTIFICATION", emails: ["partner@example.com"] }],
  });
}

function addDevice({ org, actor }: Builder, name: string, metroCode: string): Row {
  return org.store.devices.add({
    uuid: org.random.uuid(),
    name,
    status: "PROVISIONED",
    deviceTypeCode: "EXAMPLE-ROUTER",
    deviceTypeName: "Example virtual router",
    deviceTypeCategory: "ROUTER",
    ...pick(locationOf(metroCode), "metroCode", "metroName", "region"),
    accountNumber: String(org.customer.account.accountNumber),
    redundancyType: "PRIMARY",
    vendorConfig: { adminPassword: fakeSecret("device"), licenseKey: fakeSecret("licence") },
    createdBy: actor.user,
    createdDate: iso(actor.now),
  });
}

/** What an estate of any size holds, even one with no connections. */
export function seedBase(builder: Builder, examplePortUuid?: string) {
  const profiles = seedReference(builder.actor);
  const projects = seedProjects(builder);
  const { production } = projects;
  const epl = { ...TEN_GIGABIT, encapsulation: { type: "UNTAGGED" } };
  const ports = {
    port: builder.port("dc-port-1", "DC", production, examplePortUuid ? { uuid: examplePortUuid } : {}),
    secondPort: builder.port("dc-port-2", "DC", production, { lagEnabled: true }),
    qinqPort: builder.port("dc-qinq-1", "DC", production, {
      ...TEN_GIGABIT,
      encapsulation: { type: "QINQ", tagProtocolId: "0x9100" },
    }),
    eplPort: builder.port("dc-epl-1", "DC", production, epl),
    secondEplPort: builder.port("sv-epl-1", "SV", production, epl),
    remotePort: builder.port("sv-port-1", "SV", production),
  };
  reserveVlan(builder.actor, ports.port, { type: "DOT1Q", vlanTagMin: 2, vlanTagMax: 9 });
  reserveVlan(builder.actor, ports.port, { type: "DOT1Q", vlanTag: 11, state: "RELEASED" });
  reserveVlan(builder.actor, ports.secondPort, { type: "DOT1Q", vlanTag: 10 });
  reserveVlan(builder.actor, ports.qinqPort, { type: "QINQ", vlanSTag: 2100, vlanCTagMin: 2, vlanCTagMax: 9 });

  const network = (type: string) =>
    builder.add(networks, {
      type,
      name: `global-${type.toLowerCase()}`,
      scope: "GLOBAL",
      notifications: NOTIFICATIONS,
    });
  const fixed = {
    router: builder.router("dc-router-1", "DC", production),
    secondRouter: builder.router("ny-router-1", "NY", production),
    virtualDevice: addDevice(builder, "dc-edge-router", "DC"),
    secondVirtualDevice: addDevice(builder, "ny-edge-router", "NY"),
    ownProfile: builder.add(serviceProfiles, {
      type: "L2_PROFILE",
      name: "Partner access",
      description: "Lets partners reach the Ashburn ports",
      tags: ["partners"],
      allowedEmails: ["partner@example.com"],
      notifications: [{ type: "BANDWIDTH_ALERT", emails: ["noc@example.com"] }],
      accessPointTypeConfigs: offer(),
      ports: [{ type: "XF_PORT", uuid: ports.secondPort.uuid, location: { metroCode: "DC" } }],
      metros: [offeredIn("DC")],
    }),
  };
  const allNetworks = {
    EVPLAN: network("EVPLAN"),
    EPLAN: network("EPLAN"),
    IPWAN: network("IPWAN"),
    EVPTREE: network("EVPTREE"),
    EPTREE: network("EPTREE"),
  };

  builder.rewind(10 * DAY);
  const tokens = {
    aSideToken: addToken(builder, "partner-a-side", "aSide", ports.secondPort, 3901),
    zSideToken: addToken(builder, "partner-z-side", "zSide", ports.remotePort, 3902),
  };
  builder.rewind(300 * DAY);
  return { profiles, projects, networks: allNetworks, named: { ...ports, ...fixed, ...tokens } };
}

export type Base = ReturnType<typeof seedBase>;
