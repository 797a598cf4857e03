import { withoutAccents } from "../util/accents.ts";
import { quoted } from "../util/escape.ts";
import { Failure } from "../util/failure.ts";
import type { JsonRecord } from "../util/json.ts";
import type { Item } from "./item.ts";
import { isIdOf } from "./references.ts";
import type { Resource } from "./resource.ts";
import type { RowSource } from "./row-source.ts";
import { Selection } from "./selection.ts";
import { folded, spellsPart } from "./spelling.ts";

const MOST_CANDIDATES = 20;

/** A row by its resource's usual columns. */
export function summaryOf(resource: Resource, view: Item, row: JsonRecord): JsonRecord {
  return Object.fromEntries(resource.shown.map((name) => [name, resource.columns[name]?.read(view, row)]));
}

/** The whole row of one resource, by id or by name. A live one wins over dead ones of the same name. */
export async function lookUp(estate: RowSource, resource: Resource, nameOrId: string): Promise<unknown> {
  const { name } = resource;
  const spelt = (text = "") => folded(resource.namesPlaces ? withoutAccents(text) : text);
  const wanted = spelt(nameOrId);
  const isId = isIdOf(resource, wanted);
  if (isId && resource.get) return estate.read(resource.get(wanted));

  const idColumn = resource.columns.uuid ? "uuid" : "project_id";
  // A filter tells accents apart, so places are all read, and chosen here.
  const filters = isId ? { where: { [idColumn]: wanted } } : { name: resource.namesPlaces ? undefined : wanted };
  const selection = await Selection.of(estate, resource, { ...filters, includeDead: true });
  const { kept } = await selection.scan((view, row) => {
    const exact = isId || spelt(view.name) === wanted;
    return { view, exact, summary: summaryOf(resource, view, row), row: exact && !(view.dead && resource.get) && row };
  });
  const exact = kept.filter((entry) => entry.exact);
  const alive = exact.filter(({ view }) => !view.dead);
  const matches = alive.length ? alive : exact;
  const [only] = matches;
  // Search lags behind a change, so the row is read again by its id.
  if (only && matches.length === 1) return resource.get ? estate.read(resource.get(only.view.uuid)) : only.row;

  const isNear = (view: Item) => !resource.namesPlaces || spellsPart(spelt(view.name), wanted);
  const candidates = matches.length ? matches : kept.filter(({ view }) => !view.dead && isNear(view));
  const details = {
    candidates: candidates.slice(0, MOST_CANDIDATES).map(({ summary }) => summary),
    more_candidates: candidates.length > MOST_CANDIDATES ? candidates.length - MOST_CANDIDATES : undefined,
  };
  const next = candidates.length
    ? "Call again with the id of the candidate that is meant. Ask the person if that is not clear."
    : `List them with fabric_search on ${name}.`;
  if (matches.length) {
    throw new Failure("ambiguous_name", `${matches.length} ${name} match ${quoted(nameOrId)}.`, { next, details });
  }
  const within = estate.scope.projects ? " within EQUINIX_MCP_PROJECTS" : "";
  const message = `No ${resource.noun}${within} has the ${isId ? "id" : "name"} ${quoted(nameOrId)}.`;
  throw new Failure("not_found", message, { next, details });
}
