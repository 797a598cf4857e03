import { Refusal } from "../errors.ts";
import { numberAt, type Row } from "../json.ts";
import { Collection, ROOT } from "./collection.ts";
import { type CollectionName, forEachKind, KINDS } from "./kinds.ts";
import { Random } from "./random.ts";

/** How a port or connection is used. Whatever is left out is unremarkable. */
export interface Traffic {
  /** The busier direction's daily peak, as a share of capacity. */
  load?: number;
  /** The share of capacity that the busier direction carries for the first 15 minutes of every hour. */
  bursts?: number;
  /** The capacity that the shares are of. Default: the bandwidth that the row has now. */
  capacityMbps?: number;
  dropping?: boolean;
  erring?: boolean;
  unmeasured?: boolean;
}

export interface Customer {
  account: Row;
  /** Multiplies every list price. */
  priceFactor: number;
  /** Streams need an entitlement, which not every customer has. */
  hasStreams: boolean;
}

/** Everything that one customer can see, and the facts behind it that no API shows directly. */
export class Organisation {
  readonly store = forEachKind((name) => new Collection(KINDS[name]));
  readonly random: Random;
  /** The connections that end on each port, router and network. */
  readonly members = new Map<Row, Row[]>();
  /** The connections in each redundancy group. */
  readonly groups = new Map<string, Row[]>();
  /** The prefixes that a connection's BGP peer announces, where they are not the usual few. */
  readonly announcements = new Map<Row, string[]>();
  /** Sessions whose peer does not answer, so that no change at Fabric brings them up. Keyed "protocol-uuid family". */
  readonly silentPeers = new Set<string>();
  /** The uuids of what has failed, for the length of one what-if question. */
  assumedDown = new Set<string>();
  /** Route tables as they stood at their last refresh. */
  readonly snapshots = new Map<string, Row[]>();
  readonly traffic = new Map<Row, Traffic>();
  /** When latency rose between two metros, keyed as in `LD_FR`. */
  readonly slowSince = new Map<string, number>();
  readonly versions = new Map<Row, number>();
  /** Whether an asset has to be on a stream, itself or through its project, for its events to be logged. */
  eventsNeedStream = false;

  constructor(
    readonly customer: Customer,
    readonly seed: number,
    readonly startedAt: number,
  ) {
    this.random = new Random(seed);
  }

  /** Call this before a resize, which must not scale the traffic with it. */
  keepTraffic(link: Row): void {
    this.traffic.set(link, { capacityMbps: numberAt(link, "/bandwidth"), ...this.traffic.get(link) });
  }

  /** Where an order goes when it names no project. */
  defaultProject(): Row {
    return { projectId: this.store.projects.rows[0]?.projectId };
  }

  /** The row that a path names, or the error that Fabric gives for an unknown one. */
  get(name: CollectionName, id: unknown, parent = ROOT): Row {
    const row = this.store[name].find(id, parent);
    if (row) return row;
    const [status, code] = KINDS[name].missing ?? [404, "EQ-3045811"];
    throw new Refusal(status, code, `Not found among ${name}`);
  }

  /** The row that a request body names at `property`. */
  referenced(name: CollectionName, id: unknown, property: string): Row {
    const row = this.store[name].find(id);
    if (row) return row;
    throw new Refusal(400, "EQ-3142501", `Not found among ${name}`, property);
  }
}

/** Somebody doing something at some moment: a caller of the API, Equinix's own systems, or the seed. */
export interface Actor {
  org: Organisation;
  /** Absent for Equinix's own systems. */
  user?: string;
  now: number;
  /** Leaves no cloud events. */
  quiet?: boolean;
  /** Runs `step` once the change has settled. */
  later(step: (system: Actor) => void): void;
  /** Keeps a new row out of searches for as long as they lag. */
  lag?(collection: Collection, row: Row): void;
}

/** An actor whose changes settle at once. */
export function instantActor(org: Organisation, now: number, options: Pick<Actor, "user" | "quiet"> = {}): Actor {
  const actor: Actor = { org, now, ...options, later: (step) => step({ ...actor, user: undefined }) };
  return actor;
}
