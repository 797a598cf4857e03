import type { TerraformResource } from "../../resources/terraform-resource.ts";
import { withoutAccents } from "../../util/accents.ts";
import { sha256 } from "../../util/hash.ts";
import { groupBy } from "../../util/lists.ts";

const LONGEST_WORDS = 48;

/** Lower-case ASCII words with `_` between them. Accents are dropped. */
function wordsOf(text: string): string {
  const letters = withoutAccents(text).toLowerCase().slice(0, LONGEST_WORDS);
  return letters.match(/[a-z0-9]+/g)?.join("_") ?? "";
}

/** Every label ends with the start of the UUID, so it stays the same whatever else is exported or has that name. */
function labelOf({ kind, name = "", id }: TerraformResource): string {
  const words = wordsOf(name);
  const start = /^[a-z]/.test(words) ? words : wordsOf(`${kind.noun} ${words}`);
  return [start, ...id.split("/").map((uuid) => wordsOf(uuid.slice(0, 8)))].join("_");
}

/** Each resource's name in the file, which no other has. */
export function labelsOf(resources: TerraformResource[]): Map<TerraformResource, string> {
  const labels = new Map<TerraformResource, string>();
  for (const [label, sharers] of groupBy(resources, labelOf)) {
    for (const resource of sharers) {
      const { id, name } = resource;
      labels.set(resource, sharers.length > 1 ? `${label}_${sha256(`${id} ${name}`).slice(0, 12)}` : label);
    }
  }
  return labels;
}
