import { mergeInto, type Row } from "../json.ts";
import type { Kind } from "./kinds.ts";

/** Links in replies name a reserved domain, so a client that follows one reaches nobody. */
export const ORIGIN = "https://api.fabric.test";

/** The parent of every row that has no other. */
export const ROOT: Row = Object.freeze({ href: `${ORIGIN}/fabric/v4` });

const REMEMBERED_SEARCHES = 64;

export function append<K, V>(lists: Map<K, V[]>, key: K, value: V): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

export function withdraw<V>(list: V[] | undefined, value: V): void {
  const index = list?.indexOf(value) ?? -1;
  if (index >= 0) list?.splice(index, 1);
}

/** Rows of one kind. A row keeps its identity for life, and every change goes through here. */
export class Collection {
  readonly rows: Row[] = [];
  /** An attachment has the id of the thing attached, so one id can stand under several parents. */
  readonly #byId = new Map<unknown, Row[]>();
  readonly #children = new Map<Row, Row[]>();
  readonly #parents = new Map<Row, Row>();
  readonly #unsearchable = new Set<Row>();
  readonly #searches = new Map<string, Row[]>();

  constructor(readonly kind: Kind) {}

  idOf(row: Row): string {
    return String(row[this.kind.id ?? "uuid"]);
  }

  find(id: unknown, parent = ROOT): Row | undefined {
    const rows = this.#byId.get(id);
    return this.kind.nested && parent !== ROOT ? rows?.find((row) => this.parentOf(row) === parent) : rows?.[0];
  }

  findAll(id: unknown): readonly Row[] {
    return this.#byId.get(id) ?? [];
  }

  under(parent: Row): readonly Row[] {
    return this.kind.nested && parent !== ROOT ? (this.#children.get(parent) ?? []) : this.rows;
  }

  parentOf(row: Row): Row {
    return this.#parents.get(row) ?? ROOT;
  }

  add(row: Row, parent = ROOT): Row {
    this.rows.push(row);
    append(this.#byId, this.idOf(row), row);
    if (parent !== ROOT) {
      append(this.#children, parent, row);
      this.#parents.set(row, parent);
    }
    this.#changed();
    return row;
  }

  update(row: Row, changes: Row): Row {
    this.#changed();
    return mergeInto(row, changes);
  }

  replace(row: Row, next: Row): Row {
    this.#changed();
    for (const field in row) if (!(field in next)) delete row[field];
    return Object.assign(row, next);
  }

  remove(row: Row): void {
    withdraw(this.rows, row);
    withdraw(this.#byId.get(this.idOf(row)), row);
    withdraw(this.#children.get(this.parentOf(row)), row);
    this.#parents.delete(row);
    this.#changed();
  }

  setSearchable(row: Row, searchable: boolean): void {
    if (searchable) this.#unsearchable.delete(row);
    else this.#unsearchable.add(row);
    this.#changed();
  }

  /** Runs a search once and remembers it until the next change, which keeps paging linear. */
  search(key: string, parent: Row, select: (rows: readonly Row[]) => Row[]): Row[] {
    const scopedKey = `${parent.href} ${key}`;
    const found =
      this.#searches.get(scopedKey) ?? select(this.under(parent)).filter((row) => !this.#unsearchable.has(row));
    // Setting it afresh keeps a scan in progress from being the oldest entry.
    this.#searches.delete(scopedKey);
    this.#searches.set(scopedKey, found);
    const [oldest] = this.#searches.keys();
    if (oldest && this.#searches.size > REMEMBERED_SEARCHES) this.#searches.delete(oldest);
    return found;
  }

  #changed(): void {
    if (this.#searches.size > 0) this.#searches.clear();
  }
}
