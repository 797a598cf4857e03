import { PROJECTS } from "../resources/projects/search.ts";
import { Failure } from "../util/failure.ts";
import { groupBy } from "../util/lists.ts";
import { type InProject, named } from "./findings.ts";
import type { Job } from "./job.ts";

/**
 * Gives what to call a resource's project: its name, or its id if the name is unknown or another project has it too.
 * Either can be passed as `project_id`. Names are a convenience, so failing to read them leaves an answer whole.
 */
export async function projectNamer(job: Job): Promise<(item: InProject) => string | undefined> {
  const projects = await job.estate.all(PROJECTS).catch((error) => {
    if (!(error instanceof Failure)) throw error;
    return [];
  });
  const byName = groupBy(projects, ({ name }) => name?.toLowerCase() ?? "");
  const names = new Map([...byName.values()].map(([{ uuid, name }, twin]) => [uuid, twin ? undefined : name]));
  return ({ projectId }) => projectId && (names.get(projectId) ?? projectId);
}

/** Gives the fields that a row about a resource starts with. */
export async function rowNamer(job: Job) {
  const projectOf = await projectNamer(job);
  return (item: InProject) => ({ ...named(item), project: projectOf(item) });
}
