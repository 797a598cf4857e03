import { isUnauthenticated } from "../../fabric/client/errors.ts";
import { Failure } from "../../util/failure.ts";
import { isRecord, type JsonRecord } from "../../util/json.ts";
import type { Estate } from "../estate.ts";
import type { Item } from "../item.ts";
import { lookUp, summaryOf } from "../lookup.ts";
import { withheldNote } from "../project-list.ts";
import type { Resource } from "../resource.ts";
import { withoutAddresses } from "../strip-hrefs.ts";

/** What an engineer would ask next about one resource, and Fabric keeps elsewhere. */
export interface Related<View extends Item = Item> {
  resource: Resource<View>;
  appliesTo?(view: View): boolean;
  /** Each gives some fields of the answer. Its key is what it is called if it fails. */
  reads: Record<string, (estate: Estate, uuid: string) => Promise<JsonRecord>>;
}

async function readRelated(estate: Estate, view: Item, related: Related[]) {
  const fields: JsonRecord[] = [];
  const unread: JsonRecord[] = [];
  const reads = related.flatMap(({ reads }) => Object.entries(reads));
  await Promise.all(
    reads.map(async ([what, read], index) => {
      try {
        fields[index] = await read(estate, view.uuid);
      } catch (error) {
        if (!(error instanceof Failure) || isUnauthenticated(error)) throw error;
        unread.push({ what, error: error.code, message: error.message });
      }
    }),
  );
  return { fields: Object.assign({}, ...fields) as JsonRecord, unread };
}

/** One resource: its usual columns, what belongs to it, and then all that Fabric says of it. */
export async function getOne(
  estate: Estate,
  resourceName: string,
  nameOrId: string,
  related: readonly Related[],
): Promise<JsonRecord> {
  const resource = estate.resourceNamed(resourceName);
  const row = await lookUp(estate, resource, nameOrId);
  const view = resource.view(row, await estate.now());
  const own = related.filter((one) => one.resource === resource && !view.dead && (one.appliesTo?.(view) ?? true));
  const { fields, unread } = await readRelated(estate, view, own);
  return {
    ...(unread.length > 0 && { partial: true, could_not_read: unread }),
    resource: resourceName,
    ...summaryOf(resource, view, isRecord(row) ? row : {}),
    dead: view.dead || undefined,
    ...fields,
    withheld: own.length && estate.withheldUnknown ? withheldNote : undefined,
    details: withoutAddresses(row),
  };
}
