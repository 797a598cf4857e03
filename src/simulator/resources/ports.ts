import { demand, demandOneOf } from "../errors.ts";
import { isRow, listAt, merged, numberAt, type Row, rowAt, textAt } from "../json.ts";
import { replacing } from "../query/patch.ts";
import { demandSettled, type Rules, update } from "../state/lifecycle.ts";
import type { Actor, Organisation } from "../state/organisation.ts";
import { locationOf } from "./metros.ts";

const PORT_SPEEDS = [1000, 10_000, 100_000, 400_000];
const ENCAPSULATIONS = ["DOT1Q", "QINQ", "UNTAGGED"];

/** The account that an order names, which must be the caller's own. */
export function billingAccount({ customer }: Organisation, body: Row): Row {
  const own = textAt(body, "/account/accountNumber") === textAt(customer.account, "/accountNumber");
  demand(own, "/account/accountNumber", "Not a billing account of this organisation", "EQ-3040032");
  return customer.account;
}

const physicalPort = (org: Organisation, interfaceSpeed: number, details: unknown): Row => ({
  ...(isRow(details) && details),
  uuid: org.random.uuid(),
  type: "XF_PHYSICAL_PORT",
  state: "ACTIVE",
  interfaceSpeed,
  // The live API can give the status here alone, and none on the port.
  operation: { operationalStatus: "UP" },
});

export const ports: Rules = {
  name: "ports",
  required: ["/type", "/physicalPortsType", "/connectivitySourceType", "/project/projectId"],
  patches: replacing("/name", "/encapsulation", "/lagEnabled"),

  draft({ org }, body) {
    const metro = textAt(body, "/location/metroCode");
    const speed = numberAt(body, "/physicalPortsSpeed");
    const quantity = numberAt(body, "/physicalPortsCount") || listAt(body, "/physicalPorts").length || 1;
    const ibx = textAt(body, "/demarcationPointIbx") || `${metro}1`;
    const packageCode = textAt(body, "/package/code") || "STANDARD";
    const encapsulation = textAt(body, "/encapsulation/type");
    const serial = org.store.ports.rows.length + 1;
    demandOneOf(speed, PORT_SPEEDS, "/physicalPortsSpeed");
    demandOneOf(encapsulation, ENCAPSULATIONS, "/encapsulation/type");
    demand(quantity >= 1 && quantity <= 64, "/physicalPortsCount", "Must be from 1 to 64");
    org.referenced("portPackages", packageCode, "/package/code");
    return {
      name: `${ibx}-port-${serial}`.toLowerCase(),
      serviceType: encapsulation === "UNTAGGED" ? "EPL" : "MSP",
      lagEnabled: false,
      device: { name: `${ibx}-edge-${serial}`.toLowerCase() },
      redundancy: { enabled: false, priority: "PRIMARY" },
      ...body,
      account: billingAccount(org, body),
      location: { ...locationOf(metro), ibx },
      package: { code: packageCode },
      settings: { buyout: packageCode !== "STANDARD", packageType: packageCode },
      bandwidth: speed * quantity,
      usedBandwidth: 0,
      availableBandwidth: speed * quantity,
      connectionsCount: 0,
      physicalPortsCount: quantity,
      physicalPorts: Array.from({ length: quantity }, (_, index) =>
        physicalPort(org, speed, listAt(body, "/physicalPorts")[index]),
      ),
      operation: { connectionCount: 0 },
    };
  },

  revise(_actor, next, existing) {
    const encapsulation = textAt(next, "/encapsulation/type");
    demandOneOf(encapsulation, ENCAPSULATIONS, "/encapsulation/type");
    const unchanged = encapsulation === rowAt(existing, "/encapsulation").type;
    demand(unchanged || existing.connectionsCount === 0, "/encapsulation", "The port still has connections");
    return next;
  },
};

export function addToLag(actor: Actor, port: Row, members: unknown[]): Row[] {
  demandSettled("ports", port);
  demand(port.lagEnabled, "/lagEnabled", "The port is not a LAG");
  demand(members.length > 0, "/data", "Send at least one physical port");
  const speed = numberAt(port, "/physicalPortsSpeed");
  const added = members.map((member) => physicalPort(actor.org, speed, member));
  const physicalPorts = [...listAt(port, "/physicalPorts"), ...added];
  const bandwidth = speed * physicalPorts.length;
  const availableBandwidth = bandwidth - numberAt(port, "/usedBandwidth");
  actor.org.keepTraffic(port);
  update(
    actor,
    ports,
    port,
    merged(port, { physicalPorts, physicalPortsCount: physicalPorts.length, bandwidth, availableBandwidth }),
  );
  return added;
}
