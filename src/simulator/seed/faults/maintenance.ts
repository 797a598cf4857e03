import { type Row, textAt } from "../../json.ts";
import { DAY, HOUR, iso } from "../../state/clock.ts";
import { recordEvent } from "../../state/events.ts";
import type { Base } from "../base.ts";
import type { Builder } from "../builder.ts";
import type { NamedPairs } from "../pairs.ts";
import type { Truth } from "./truth.ts";

interface Work {
  reference: string;
  from: number;
  hours: number;
}

const spanOf = ({ from, hours }: Work) => ({ from: iso(from), until: iso(from + hours * HOUR) });

/** Fabric's own event about work on one port. Its start has no time zone, as in Equinix's catalogue of events. */
function announce(builder: Builder, port: Row, { reference, from, hours }: Work, ...states: string[]): void {
  const uuid = builder.org.random.uuid();
  const href = `${port.href}/maintenances/${uuid}`;
  for (const [index, state] of states.entries()) {
    recordEvent(
      builder.ago((20 - index) * DAY),
      { href, uuid, type: "XF_MAINTENANCE", state: state.toUpperCase() },
      {
        type: `port_maintenance.state.${state}`,
        message: `Maintenance of ${port.name} is ${state}`,
        owner: port,
        details: {
          incidentRefId: reference,
          startDateTime: iso(from).slice(0, 19).replace("T", " "),
          duration: `PT${hours}H`,
        },
      },
    );
  }
}

/** One of Equinix's emails. It names an IBX and no asset, and each change of status is another row. */
function notify({ org }: Builder, port: Row, work: Work, statuses: string[], fields: Row = {}): void {
  const { from, until } = spanOf(work);
  const ibx = textAt(port, "/location/ibx");
  for (const [index, status] of statuses.entries()) {
    org.store.notifications.add({
      id: org.random.uuid(),
      notificationNumber: work.reference,
      category: "MAINTENANCE",
      type: "NETWORK_MAINTENANCE",
      productTypes: ["FABRIC"],
      ibxs: [ibx],
      createdDateTime: iso(org.startedAt - (21 - index) * DAY),
      summary: `Switch software upgrade in ${ibx}`,
      status,
      additionalInfo: [
        { key: "START_DATETIME", value: from },
        { key: "END_DATETIME", value: until },
      ],
      ...fields,
    });
  }
}

export function plantMaintenance(builder: Builder, { named }: Base, pairs: NamedPairs, frankfurt: Row, truth: Truth) {
  const { org } = builder;
  const midnight = Math.floor(org.startedAt / DAY) * DAY;
  const work = (reference: string, day: number, hour: number, hours: number): Work => ({
    reference,
    from: midnight + day * DAY + hour * HOUR,
    hours,
  });
  const schedule = (port: Row, planned: Work) => {
    org.store.ports.update(port, { operation: { maintenanceStatus: "SCHEDULED" } });
    announce(builder, port, planned, "scheduled");
  };

  // The two ports of one pair, with two hours in common.
  const [first, second] = pairs.dallas;
  const [early, late] = [work("CHG0101", 3, 2, 6), work("CHG0102", 3, 6, 4)];
  schedule(first, early);
  schedule(second, late);
  notify(builder, first, early, ["SCHEDULED"]);
  truth.plant("resilience", "maintenance", first, spanOf(early));
  truth.plant("resilience", "maintenance", second, spanOf(late));
  const overlap = { from: spanOf(late).from, until: spanOf(early).until };
  truth.plant("events", "overlapping_maintenance", pairs.redundant.primary, overlap);

  // The same ports again, the one after the other.
  const [before, after] = [work("CHG0103", 17, 2, 4), work("CHG0104", 17, 6, 4)];
  schedule(first, before);
  schedule(second, after);
  truth.decoy("events", "maintenance_in_turn", pairs.redundant.primary, {
    references: [before.reference, after.reference],
  });

  // This port's own field says that work is due, and only the notice says when.
  const noticed = work("5-2001", 10, 22, 5);
  notify(builder, frankfurt, noticed, ["SCHEDULED"]);
  truth.plant("events", "noticed_maintenance", frankfurt, { reference: noticed.reference, ...spanOf(noticed) });

  announce(builder, named.port, work("CHG0090", -18, 2, 4), "scheduled", "in_progress", "completed");
  notify(builder, named.port, work("5-1990", 5, 2, 4), ["SCHEDULED", "CANCELLED"]);
  notify(builder, named.port, work("5-1991", 5, 2, 4), ["SCHEDULED"], { productTypes: ["METRO_CONNECT"] });
  truth.decoy("events", "no_maintenance_due", named.port, { references: ["CHG0090", "5-1990", "5-1991", "5-1992"] });
}

/** Even a healthy estate has had a notice. */
export function seedPastIncident(builder: Builder, port: Row): void {
  const incident = { reference: "5-1992", from: builder.org.startedAt - 21 * DAY, hours: 1 };
  const fields = { category: "INCIDENT", type: "NETWORK_INCIDENT", summary: "Loss of a line card" };
  notify(builder, port, incident, ["NEW", "RESOLVED"], fields);
}
