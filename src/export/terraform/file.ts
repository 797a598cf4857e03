import { PROVIDER, type TerraformResource } from "../../resources/terraform-resource.ts";
import { literal, quoted, visible } from "../../util/escape.ts";
import { HclBlock, hclBlock, hclComment } from "../../util/hcl.ts";
import type { ExportSource } from "../format.ts";
import { type DescribedResource, ResourceBlocks } from "./blocks.ts";

const NO_PLAN = "No plan was run. Run terraform plan, and apply only if it imports and changes nothing else.";

const PREFACE = `Equinix Fabric resources, for version ${PROVIDER.version} of Equinix's provider.
${NO_PLAN}

prevent_destroy stops any plan that would delete or replace a resource, for as long as its block is here.
ignore_changes names what the provider cannot update or does not read back as written, and the secrets.
Editing those settings changes nothing in Fabric. The secrets' variables need no value for the import.`;

const REQUIREMENTS = hclBlock("terraform", {
  // The first version with `import` blocks.
  required_version: ">= 1.5",
  required_providers: new HclBlock({
    equinix: { source: PROVIDER.source, version: `~> ${PROVIDER.version.replace(/\.\d+$/, "")}` },
  }),
});

const isDescribed = (resource: TerraformResource): resource is DescribedResource => !resource.leftOut;

const leftOutLine = ({ kind, name, id, leftOut }: TerraformResource) =>
  hclComment(`- ${kind.noun} ${quoted(name ?? "")} (${visible(id)}): ${leftOut}`);

function gapsOf({ simulated, couldNotRead }: ExportSource): string[] {
  return [
    ...couldNotRead().map((part) => `PARTIAL. This could not be read, and is missing: ${literal(part)}`),
    ...(simulated ? ["Practice data. None of this exists at Equinix."] : []),
  ];
}

function summaryOf(imported: number, commented: number, leftOut: number): string[] {
  if (imported + commented + leftOut === 0) return ["Nothing matches this search."];
  const parts = [
    `To import: ${imported}.`,
    commented && `Rules and attachments, commented out as the provider cannot import them: ${commented}.`,
    leftOut && `Left out, each with its reason at the end of the file: ${leftOut}.`,
  ];
  return parts.filter((part) => part !== 0);
}

/** Returns how many resources it imports. It holds no time, so the same resources give the same file. */
export function* terraformFile(
  resources: TerraformResource[],
  notes: string[],
  source: ExportSource,
): Generator<string, number> {
  const described = resources.filter(isDescribed);
  const leftOut = resources.filter((resource) => resource.leftOut);
  const imported = described.filter(({ importId }) => importId).length;
  const summary = summaryOf(imported, described.length - imported, leftOut.length);
  source.job.note(summary.join(" "));
  source.job.note(NO_PLAN);

  yield hclComment([...gapsOf(source), ...notes, PREFACE, "", ...summary].join("\n"));
  yield `\n${REQUIREMENTS}`;
  const blocks = new ResourceBlocks(described);
  for (const resource of described) yield `\n${blocks.textOf(resource)}`;
  if (leftOut.length) yield `\n${hclComment("Left out:")}`;
  for (const resource of leftOut) yield leftOutLine(resource);
  return imported;
}
