// Equinix's provider is never installed here, so nothing in these tests can reach a network.
import { execFile, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { hclString } from "../../../src/util/hcl.ts";
import { scratchDir, simulate } from "../../support/harness.ts";
import { AWKWARD_TEXTS, addRareSettings, terraformExporter, uncommented } from "./support.ts";

const TOFU = process.env.TOFU_PATH ?? "tofu";
const hasTofu = spawnSync(TOFU, ["version"]).status === 0;

function tofuOn(text: string) {
  const cwd = scratchDir();
  writeFileSync(join(cwd, "main.tf"), text);
  const options = { cwd, env: { PATH: process.env.PATH, HOME: cwd }, maxBuffer: 2 ** 26 };
  return async (...args: string[]) => (await promisify(execFile)(TOFU, args, options)).stdout;
}

async function planOf(text: string) {
  const tofu = tofuOn(text);
  await tofu("plan", "-input=false", "-out=plan");
  return JSON.parse(await tofu("show", "-json", "plan"));
}

/** Each resource as the `input` of OpenTofu's built-in resource, which can be imported and planned with no provider. */
function withBuiltInResources(text: string): string {
  const metaArguments = /^ {2}(depends_on .*|lifecycle \{[^}]*\})\n/gm;
  return text
    .replace(/^terraform \{[\s\S]*?^\}$/m, "")
    .replace(/^resource "\w+" ("\w+") \{\n([\s\S]*?)^\}$/gm, (_, label, body: string) => {
      const input = body.replace(metaArguments, "").replace(/^( +\w+) \{$/gm, "$1 = {");
      const rest = (body.match(metaArguments) ?? []).join("").replace(/ignore_changes.*/, "");
      return `resource "terraform_data" ${label} {\ninput = {\n${input}}\n${rest}}`;
    })
    .replace(/\bequinix_fabric_\w+\./g, "terraform_data.");
}

async function wholeEstate() {
  const sim: any = await simulate({ connections: 20 });
  addRareSettings(sim);
  return { ids: sim.ids, ...(await (await terraformExporter(sim)).exported()) };
}

describe.skipIf(!hasTofu)("OpenTofu", () => {
  test("loads the file and finds it formatted, also with its rules and attachments switched on", async () => {
    const { text } = await wholeEstate();
    expect(uncommented(text)).not.toBe(text);
    for (const tofu of [text, uncommented(text)].map(tofuOn)) {
      expect(await tofu("fmt", "-check", "-diff")).toBe("");
      expect(await tofu("providers")).toContain("equinix/equinix] ~> 5.1");
    }
    await expect(tofuOn(text + text.slice(text.indexOf("\nimport {")))("providers")).rejects.toThrow("Duplicate");
  });

  test("resolves every reference, asks for no secret, and reads names as they were", async () => {
    const { text, ids, imported } = await wholeEstate();
    const changes = (await planOf(withBuiltInResources(uncommented(text)))).resource_changes.map(
      ({ change }: any) => change,
    );
    const inputs = new Map<string, any>(changes.map(({ importing, after }: any) => [importing?.id, after.input]));
    expect(changes.filter(({ importing }: any) => importing)).toHaveLength(imported.size);
    expect(inputs.get(ids.routerConnection).a_side.access_point.router.uuid).toBe(ids.router);
    expect(inputs.get(`${ids.routerConnection}/${ids.bgpProtocol}`).connection_uuid).toBe(ids.routerConnection);
    for (const name of AWKWARD_TEXTS) {
      const named = changes.map(({ after }: any) => after.input).filter((input: any) => input.name === name);
      expect(named.map(({ description, prefix }: any) => description ?? prefix).sort()).toEqual(
        [name, "10.0.0.0/8"].sort(),
      );
    }
  });

  test("reads any string back as it was", async () => {
    const unit = fc.oneof(
      { weight: 6, arbitrary: fc.constantFrom(...'$$%%{{}~"\\\nu') },
      { weight: 1, arbitrary: fc.string({ unit: "binary", minLength: 1, maxLength: 1 }) },
    );
    const texts = fc.sample(fc.string({ unit, maxLength: 10 }), { seed: 7, numRuns: 3000 });
    const plan = await planOf(`output "texts" {\n value = [${[...texts, "\ud800"].map(hclString).join(",\n")}]\n}\n`);
    expect(plan.planned_values.outputs.texts.value).toEqual([...texts.map((text) => text.normalize()), "\ufffd"]);
  });
});
