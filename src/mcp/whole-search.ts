import { type GatheredResource, namesOneOwner } from "../query/gathered.ts";
import type { Search } from "../query/search/layout.ts";
import { search } from "../query/search/search.ts";
import { LIMIT_IGNORED, uncut, wholeTable } from "../query/whole-answer.ts";
import type { WholeRun } from "./tool.ts";

/** A search as one scan, in place of a page for each call. */
export function searchInWhole(asked: Search, gathered?: GatheredResource, fresh = false): WholeRun {
  return {
    // A plain search is never answered from what was read earlier.
    fresh: fresh || !gathered,
    isAboutOne: gathered !== undefined && namesOneOwner(gathered, asked.where),
    async read(job, extent) {
      const isLimited = extent === "as limited" && asked.limit !== undefined;
      if (asked.limit && !isLimited) job.note(LIMIT_IGNORED);
      const wanted = isLimited ? asked : { ...asked, limit: Number.POSITIVE_INFINITY };
      if (!gathered) return wholeTable(uncut(await search(job.estate, wanted)));
      const { searchToEnd } = await import("../insight/search-job.ts");
      return wholeTable(uncut(await searchToEnd(job, gathered, wanted)));
    },
  };
}
