import type { Filters } from "../selection.ts";

/** The arguments of `fabric_search` that choose rows. */
interface FilterArguments extends Pick<Filters, "name" | "metro" | "where"> {
  project_id?: string;
  status?: string[];
}

export function filtersOf({ name, metro, where, project_id, status }: FilterArguments): Filters {
  const includeDead = status?.some((word) => /^(all|any|\*)$/i.test(word));
  return { name, metro, where, projectId: project_id, status: includeDead ? undefined : status, includeDead };
}
