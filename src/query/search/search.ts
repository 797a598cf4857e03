import type { JsonRecord } from "../../util/json.ts";
import { cursorFor, digestOf, positionIn } from "../cursor.ts";
import type { Estate } from "../estate.ts";
import type { Item } from "../item.ts";
import { keyOf } from "../pager.ts";
import { withheldNote } from "../project-list.ts";
import { Rows } from "../result.ts";
import { Selection } from "../selection.ts";
import { FirstRows, type ShownRows } from "./first-rows.ts";
import { Layout, limitOf, rowsAfter, type Search } from "./layout.ts";
import { idleExclusionNote, nearMisses } from "./near-miss.ts";

type Found = ShownRows & { groups?: number; notes?: string[] };

/** What a result says about the project list. It gives no count, which would tell of other projects. */
export function scopeNotes({ scope, withheldUnknown }: Estate): JsonRecord {
  return {
    scope: scope.projects && "Account data is limited to the projects in EQUINIX_MCP_PROJECTS.",
    withheld: withheldUnknown ? withheldNote : undefined,
  };
}

/** Rows or groups of one resource, as a table. */
export async function search(estate: Estate, asked: Search): Promise<Rows> {
  const { fields: _fields, limit: _limit, cursor, ...query } = asked;
  const resource = estate.resourceNamed(query.resource);
  const layout = new Layout(resource, asked);
  const limit = limitOf(asked);
  const position = cursor === undefined ? undefined : positionIn(cursor, query);

  const selection = await Selection.of(estate, resource, query);
  const needsScan = layout.isSorted || limit === Number.POSITIVE_INFINITY;
  const firstRows = needsScan ? undefined : FirstRows.prepare(estate, selection, { limit, position });
  const sources = await selection.open();
  const entryOf = (view: Item, row: JsonRecord) => layout.entryOf(keyOf(row), view, row);
  async function scanned(): Promise<Found> {
    const { kept, dead } = await selection.scan(entryOf, sources);
    const { entries, groups, notes } = layout.arrange(kept);
    const rest = rowsAfter(entries, position?.after);
    return { entries: rest.slice(0, limit), total: kept.length, dead, more: rest.length > limit, groups, notes };
  }
  const window: Found | undefined = sources[0] && (await firstRows?.read(sources[0].firstPage, entryOf));
  const { entries, total, dead, more, groups, notes = [] } = window ?? (await scanned());
  if (total + dead === 0) notes.push(...(await nearMisses(estate, resource, selection.conditions)));
  if (total) notes.push(...[...selection.unusedExclusions].map(idleExclusionNote));

  const rows = entries.map(({ cells }) => cells.slice(0, layout.header.length));
  return new Rows(rows.length, (kept) => {
    const last = more || kept < rows.length ? entries[kept - 1] : undefined;
    return {
      total,
      groups,
      dead_hidden: dead || undefined,
      columns: layout.header,
      rows: rows.slice(0, kept),
      next_cursor: last && cursorFor(query, { after: digestOf(last.key), offset: last.offset }),
      filtered_here: selection.appliedHere.size ? [...selection.appliedHere] : undefined,
      note: notes.join(" ") || undefined,
      ...scopeNotes(estate),
    };
  });
}
