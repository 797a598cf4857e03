import { type Inventory, type InventoryNeeds, readInventory, type Scope } from "../network/inventory.ts";
import type { Job } from "./job.ts";
import { projectNamer } from "./projects.ts";

/** Reads what is in scope, and says so if that is nothing. */
export async function takeInventory(job: Job, asked: Scope, needs: InventoryNeeds): Promise<Inventory> {
  // Asked for now, so that the names are there when the findings are. Whoever needs them meets any failure then.
  projectNamer(job).catch(() => {});
  const inventory = await readInventory(job, asked, needs);
  if (job.isWhole && Object.values(inventory.scoped).every((rows) => !rows?.length))
    job.note("Nothing that is live is in this scope.");
  return inventory;
}

export const scopeShown = ({ scope }: Pick<Inventory, "scope">) =>
  Object.values(scope).some(Boolean) ? scope : "everything";
