import { fakeSecret } from "../accounts.ts";
import { pick, type Row, uuidOf } from "../json.ts";
import { locationOf } from "../resources/metros.ts";
import * as rules from "../resources/services.ts";
import { assetFields, streamAssets } from "../resources/streams.ts";
import { referenceTo } from "../resources/vlans.ts";
import { DAY, iso } from "../state/clock.ts";
import type { CollectionName } from "../state/kinds.ts";
import type { Base } from "./base.ts";
import { type Builder, NOTIFICATIONS } from "./builder.ts";

function seedApplications(builder: Builder, { named, projects }: Base) {
  const project = projects.production;
  const appDomain = builder.add(rules.appDomains, {
    type: "APP_DOMAIN",
    name: "tickets.example.com",
    description: "Ticketing",
    project,
  });
  const appService = builder.add(rules.appServices, {
    type: "APP_SERVICE",
    name: "billing-api",
    endpoint: "billing.example.com",
    sourceDomains: ["example.com"],
    project,
  });
  const appLink = builder.add(rules.appLinks, {
    type: "APP_LINK",
    name: "saas-link",
    router: named.router,
    ipv4Address: "192.0.2.10",
    bandwidth: 100,
    project,
  });
  builder.add(rules.appDomainAttachments, pick(appDomain, "uuid", "type"), appLink);
  builder.add(
    rules.appServiceAttachments,
    { ...pick(appService, "uuid", "type"), geoScope: "CONUS", destinationIp: "192.0.2.20" },
    appLink,
  );
  const appSubscription = builder.add(rules.appSubscriptions, {
    type: "APP_SUBSCRIPTION",
    source: { appLink: referenceTo(appLink), ipSubnets: ["10.10.0.0/16"] },
    target: { appService: referenceTo(appService), geoScope: "CONUS", prioritization: "LATENCY" },
    project,
  });
  return { appDomain, appService, appLink, appSubscription };
}

function seedNetworkEdge({ org }: Builder, { named }: Base): void {
  const add = (name: CollectionName, fields: Row) => org.store[name].add({ uuid: org.random.uuid(), ...fields });
  const devices = [named.virtualDevice, named.secondVirtualDevice];
  org.store.deviceTypes.add({
    deviceTypeCode: "EXAMPLE-ROUTER",
    name: "Example virtual router",
    vendor: "Example",
    category: "ROUTER",
    defaultInterfaceCount: 4,
  });
  add("deviceLinks", {
    groupName: "east-coast",
    status: "PROVISIONED",
    linkDevices: devices.map(({ uuid, name, metroCode }) => ({ deviceUuid: uuid, deviceName: name, metroCode })),
  });
  add("deviceBackups", { name: "nightly", type: "CONFIG", status: "COMPLETED", deviceUuid: named.virtualDevice.uuid });
  add("aclTemplates", {
    name: "management",
    inboundRules: [{ seqNo: 1, protocol: "TCP", srcPort: "any", dstPort: "22", subnet: "192.0.2.0/24" }],
  });
  add("publicKeys", { keyName: "noc", keyType: "RSA", keyValue: "ssh-rsa AAAAexample noc@example.com" });
}

function seedCrossConnect(builder: Builder): void {
  const add = (name: CollectionName, fields: Row, parent?: Row) => builder.add({ name }, fields, parent);
  const end = { location: { ibxCode: "DC1" } };
  const crossConnect = add("crossConnects", {
    type: "XC",
    name: "cage-to-carrier",
    mediaType: "SINGLE_MODE_FIBER",
    circuitId: "EX-1001",
    serialNumber: "20010001",
    aSide: end,
    zSide: end,
  });
  const schedule = { type: "XC_INSTALL_SCHEDULE", code: "STANDARD" };
  add("crossConnectActions", { type: "XC_INFORMATION_UPDATE" }, crossConnect);
  add("crossConnectAttachments", { name: "letter.pdf" }, crossConnect);
  add("crossConnectNotes", { comments: "Label both ends" }, crossConnect);
  add("crossConnectServices", {}, crossConnect);
  add("crossConnectBookings", schedule, crossConnect);
  add("crossConnectSchedules", { ...schedule, aSide: end, zSide: end });
}

/** One row of each of the smaller products, so that every read has something to return. */
export function seedServices(builder: Builder, base: Base, connection: Row | undefined) {
  const { named, projects } = base;
  const { account } = builder.org.customer;
  const project = projects.production;
  const location = locationOf("DC");
  const connections = connection ? [pick(connection, "href", "uuid")] : [];
  const add = (name: CollectionName, fields: Row, parent?: Row) => builder.add({ name }, fields, parent);
  builder.rewind(80 * DAY);

  const ipBlock = builder.add(rules.ipBlocks, {
    type: "IPV4_IP_BLOCK",
    prefixLength: 29,
    location: { metroCode: "DC" },
    project,
  });
  const spareIpBlock = builder.add(rules.ipBlocks, { type: "IPV4_IP_BLOCK", prefix: "203.0.113.0/24", project });
  const internetAccess = builder.add(rules.internetAccessServices, {
    type: "SINGLE_IA",
    name: "office-internet",
    bandwidth: 200,
    billing: { type: "FIXED" },
    locations: [{ ...pick(location, "metroCode", "region"), ibx: "DC1" }],
    routingProtocol: {
      type: "BGP",
      customerAsn: 65_100,
      bgpAuthKey: fakeSecret("internet"),
      connections,
      customerRoutes: [{ ipBlock }],
    },
    account: { accountNumber: String(account.accountNumber) },
    project,
  });
  const timeService = add("timeServices", {
    type: "NTP",
    name: "trading-clock",
    package: { code: "NTP_STANDARD" },
    operation: { operationalStatus: "UP" },
    ipv4: { primary: "192.0.2.130", secondary: "192.0.2.131", networkMask: "255.255.255.240" },
    ntpAdvancedConfiguration: [{ type: "ASCII", keyNumber: 1, key: fakeSecret("ntp") }],
    connections,
    account,
    project,
  });
  const bgpIpv4 = {
    customerPeerIp: "198.51.100.130",
    md5AuthKey: fakeSecret("md5"),
    rcMd5AuthKey: fakeSecret("collector"),
  };
  add("exchangeServices", {
    type: "IX",
    name: "public-peering",
    bandwidth: 1000,
    location,
    routingProtocol: { customerAsn: "65100", bgpIpv4 },
    account,
    project,
  });
  add("interconnects", {
    type: "XF_IC",
    name: "lab-interconnect",
    location: { metroCode: "DC" },
    package: { type: "INTERCONNECT_PACKAGE", code: "LAB" },
    account,
    project,
  });
  add("opticalConnects", {
    type: "OC",
    name: "campus-wave",
    bandwidth: 10_000,
    pathType: "PROTECTED",
    aSide: { location: { ibxCode: "DC1" } },
    zSide: { location: { ibxCode: "DC2" } },
    account,
  });
  add("gateways", {
    type: "VPN_GW",
    name: "branch-vpn",
    bandwidth: 100,
    localAsn: 65_101,
    router: referenceTo(named.router),
    account,
    project,
  });
  add("marketplaceSubscriptions", {
    marketplace: "AWS",
    offerType: "PUBLIC",
    entitlements: [{ quantityEntitled: 1, quantityConsumed: 0, quantityAvailable: 1 }],
  });
  add(
    "environments",
    { type: "IC_ENV", name: "east", region: "us-east-1", supportedBandwidths: [1000] },
    base.profiles.example,
  );

  const tag = add("tags", { type: "RESOURCE_TAG", name: "finance", displayName: "Finance", state: "APPROVED" });
  const logo = add("logos", { extensionType: "png" });
  const companyProfile = add("companyProfiles", {
    type: "COMPANY_PROFILE",
    name: account.accountName,
    summary: "A simulated company",
    webUrl: "https://www.example.com",
    logo: pick(logo, "href", "uuid"),
    metros: [{ metroCode: "DC" }],
    tags: [tag],
    notifications: NOTIFICATIONS,
  });
  add("companyTags", tag, companyProfile);
  add("companyServiceProfiles", pick(named.ownProfile, "href", "uuid"), companyProfile);
  add("companyPrivateServices", {}, companyProfile);

  const loa = add("loas", {
    type: "CAGE_LOA",
    name: "carrier-cross-connect",
    state: "PENDING_ACCEPTANCE",
    location: { ibxCode: "DC1" },
    expirationDateTime: iso(builder.org.startedAt + 60 * DAY),
  });
  add("loaActions", { type: "LOA_ISSUER_AUTHORIZATION", state: "COMPLETED" }, loa);
  add("loaConsumers", referenceTo(named.port), loa);
  add("loaNotes", { type: "ISSUER", comments: "Use the upper patch panel" }, loa);

  seedNetworkEdge(builder, base);
  const applications = seedApplications(builder, base);
  seedCrossConnect(builder);
  const asn = builder.add(rules.asns, {
    type: "PUBLIC_ASN",
    number: 64_500,
    rirRegion: "ARIN",
    ownershipChallengeDetails: { type: "RPKI" },
    project,
  });
  const device = assetFields(builder.org, "networkEdgeDevices", uuidOf(named.secondVirtualDevice));
  const streamed = { ...device, type: "VIRTUAL_DEVICE", metricsEnabled: true, interfaces: [{ id: 3 }] };
  builder.add(
    streamAssets,
    streamed,
    builder.org.store.streams.rows.find(({ name }) => name === "production"),
  );
  return { ipBlock, spareIpBlock, internetAccess, timeService, companyProfile, asn, ...applications };
}
