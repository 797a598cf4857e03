import type { Row } from "./json.ts";
import { finishAtProvider } from "./resources/connection-changes.ts";
import { refreshAllTables } from "./resources/probes.ts";
import { type Reachability, reachabilityOf } from "./resources/reachability.ts";
import type { Clock } from "./state/clock.ts";
import { ROOT } from "./state/collection.ts";
import { type CollectionName, forEachKind } from "./state/kinds.ts";
import { instantActor, type Organisation, type Traffic } from "./state/organisation.ts";

interface Editor {
  /** The row with this id. Throws when there is none. */
  get(collection: CollectionName, id: string): Row;
  /** The rows that live under another, such as a connection's routing protocols. */
  under(collection: CollectionName, parentUuid: string): readonly Row[];
  /** Stores a row as it is, unchecked, with a new uuid if it has none. */
  add(collection: CollectionName, row: Row, parentUuid?: string): Row;
  /** Merges fields in deeply (`undefined` removes one), or lets a function edit the row. */
  update(collection: CollectionName, id: string, change: Row | ((row: Row) => void)): Row;
  remove(collection: CollectionName, id: string): void;
  /** Sets what a port or a connection carries, and so its metrics. */
  setTraffic(collection: "ports" | "connections", id: string, traffic: Traffic): void;
  /** Sets the prefixes that a connection's BGP peer announces. */
  setAnnouncements(connectionId: string, prefixes: string[]): void;
  /** Does the customer's part in a cloud's console: accepts the connection and sets up its peering. */
  finishAtProvider(connectionId: string): void;
  /** Renews every route table of these routers (default: all), as their refresh actions would. */
  refreshRoutes(routerIds?: string[]): void;
  /** What works now, or would if the ports, routers and connections with these uuids failed. */
  reachability(ifDown?: string[]): Reachability;
}

/** An organisation's rows by collection. Change them only through the methods: searches are cached. */
export type Estate = Readonly<Record<CollectionName, readonly Row[]>> & Editor;

export function estateOf(org: Organisation, clock: Clock): Estate {
  const current = (name: CollectionName) => {
    clock.catchUp();
    return org.store[name];
  };
  const get = (name: CollectionName, id: string): Row => {
    const row = current(name).find(id);
    if (!row) throw new Error(`The estate has no ${id} among its ${name}`);
    return row;
  };
  const parentWith = (uuid: string): Row => {
    // Top-level rows first, since an attachment has the uuid of the thing attached.
    const collections = Object.values(org.store).sort(
      (a, b) => Number(a.kind.nested ?? 0) - Number(b.kind.nested ?? 0),
    );
    const [parent] = collections.flatMap((collection) => collection.findAll(uuid));
    if (!parent) throw new Error(`The estate has no row with the uuid ${uuid}`);
    return parent;
  };

  const editor: Editor = {
    get,
    under: (name, parentUuid) => current(name).under(parentWith(parentUuid)),
    add: (name, row, parentUuid) =>
      current(name).add({ uuid: org.random.uuid(), ...row }, parentUuid ? parentWith(parentUuid) : ROOT),
    update(name, id, change) {
      const row = get(name, id);
      if (typeof change !== "function") return org.store[name].update(row, change);
      const copy = structuredClone(row);
      change(copy);
      return org.store[name].replace(row, copy);
    },
    remove: (name, id) => org.store[name].remove(get(name, id)),
    setTraffic: (name, id, traffic) => void org.traffic.set(get(name, id), traffic),
    setAnnouncements: (id, prefixes) => void org.announcements.set(get("connections", id), prefixes),
    finishAtProvider: (id) => finishAtProvider(instantActor(org, clock.now(), {}), get("connections", id)),
    refreshRoutes(routerIds) {
      const routers = routerIds?.map((id) => get("routers", id)) ?? current("routers").rows;
      for (const router of routers) refreshAllTables(instantActor(org, clock.now(), { quiet: true }), router);
    },
    reachability(ifDown) {
      clock.catchUp();
      return reachabilityOf(org, ifDown);
    },
  };
  const estate = { ...forEachKind((name) => org.store[name].rows), ...editor };
  return Object.defineProperties(
    estate,
    forEachKind((name) => ({ get: () => [...current(name).rows] })),
  );
}
