import { isRecord, type JsonRecord } from "../../util/json.ts";
import type { Estate } from "../estate.ts";
import { lookUp, summaryOf } from "../lookup.ts";
import { withoutAddresses } from "../strip-hrefs.ts";

/** One resource: its usual columns, and then all that Fabric says of it. */
export async function getOne(estate: Estate, resourceName: string, nameOrId: string): Promise<JsonRecord> {
  const resource = estate.resourceNamed(resourceName);
  const row = await lookUp(estate, resource, nameOrId);
  const view = resource.view(row, await estate.now());
  const summary = summaryOf(resource, view, isRecord(row) ? row : {});
  return { resource: resourceName, ...summary, dead: view.dead || undefined, details: withoutAddresses(row) };
}
