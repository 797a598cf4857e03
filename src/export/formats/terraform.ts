import { filtersOf } from "../../query/search/filter-arguments.ts";
import { LIMIT_IGNORED } from "../../query/whole-answer.ts";
import type { TERRAFORM_READS } from "../../resources/read-terraform.ts";
import type { ExportFormat } from "../format.ts";

type Subject = keyof typeof TERRAFORM_READS;
const SUBJECTS: Subject[] = ["projects", "connections", "routers", "networks", "route_filters", "route_aggregations"];

/** `resource` and `import` blocks for Equinix's provider. A search's filters choose the resources. */
export const TERRAFORM: ExportFormat = {
  name: "terraform",
  extension: "tf",
  mediaType: "text/plain",
  unsuitedTo({ tool, input }) {
    if (tool === "fabric_search" && SUBJECTS.includes(input.resource as Subject))
      return input.group_by ? "Terraform describes each resource, so leave out group_by." : undefined;
    return (
      `Terraform is made from fabric_search, with one of these as its resource: ${SUBJECTS.join(", ")}. ` +
      "A project brings everything in it, a connection its BGP and attachments, and a filter its rules."
    );
  },
  async *write(source) {
    const [{ TERRAFORM_READS }, { terraformFile }] = await Promise.all([
      import("../../resources/read-terraform.ts"),
      import("../terraform/file.ts"),
    ]);
    const { input, job } = source;
    const resources = await TERRAFORM_READS[input.resource as Subject](job, filtersOf(input));
    // Concluding adds what the project list kept out, which the file and the export's result must both say.
    const { notes } = await job.conclude({});
    if (input.limit) job.note(LIMIT_IGNORED);
    return yield* terraformFile(resources, notes, source);
  },
};
