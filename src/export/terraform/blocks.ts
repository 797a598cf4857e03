import type { TerraformPlaceholder, TerraformResource } from "../../resources/terraform-resource.ts";
import { HclBlock, HclExpression, type HclPlaceholder, hclBlock, hclComment } from "../../util/hcl.ts";
import { labelsOf } from "./labels.ts";

export type DescribedResource = Exclude<TerraformResource, { leftOut: string }>;

const expressions = (codes: string[]) => (codes.length ? codes.map((code) => new HclExpression(code)) : undefined);

const secretVariable = (name: string) =>
  hclBlock(`variable "${name}"`, {
    description: "A secret, needed only to make the resource anew.",
    type: new HclExpression("string"),
    sensitive: true,
    // Terraform would otherwise ask for every secret before it imports anything, and then ignore them.
    default: new HclExpression("null"),
  });

/** Writes the resources of one file, which refer to each other. */
export class ResourceBlocks {
  readonly #labels: Map<TerraformResource, string>;
  /** Of the resources that are imported, by UUID. */
  readonly #addresses: Map<string, string>;

  constructor(resources: DescribedResource[]) {
    this.#labels = labelsOf(resources);
    const imported = resources.filter(({ importId }) => importId);
    this.#addresses = new Map(imported.map((resource) => [resource.id, this.#addressOf(resource)]));
  }

  /** Its variables, its `import` block and its `resource` block. One that cannot be imported is commented out. */
  textOf(resource: DescribedResource): string {
    const { kind, body, importId, ignoreChanges = [], remarks = [], after = [] } = resource;
    const label = this.#labels.get(resource);
    const variables: string[] = [];
    const resolve = ({ meaning }: HclPlaceholder) => {
      const wanted = meaning as TerraformPlaceholder;
      if ("idOf" in wanted) return this.#referenceTo(wanted.idOf);
      variables.push(secretVariable(`${label}_${wanted.secret}`));
      return new HclExpression(`var.${label}_${wanted.secret}`);
    };
    const header = `resource "${kind.type}" "${label}"`;
    if (!importId) {
      const reason = "Exists already, and the provider cannot import it. Applied, this would be sent as a new one.";
      return hclComment(`${reason}\n${hclBlock(header, body, resolve)}`);
    }
    const depends_on = expressions(after.flatMap((uuid) => this.#addresses.get(uuid) ?? []));
    const lifecycle = new HclBlock({ prevent_destroy: true, ignore_changes: expressions(ignoreChanges) });
    const resourceBlock = hclBlock(header, { ...body, depends_on, lifecycle }, resolve);
    const importBlock = hclBlock("import", { to: new HclExpression(this.#addressOf(resource)), id: importId });
    return [...variables, importBlock, remarks.map(hclComment).join("") + resourceBlock].join("\n");
  }

  #addressOf(resource: TerraformResource): string {
    return `${resource.kind.type}.${this.#labels.get(resource)}`;
  }

  #referenceTo(uuid: string): HclExpression | string {
    const address = this.#addresses.get(uuid);
    return address ? new HclExpression(`${address}.id`) : uuid;
  }
}
