import { readFileSync } from "node:fs";
import { connect, type ServerOptions, scratchDir } from "../../support/harness.ts";

/** The file with its commented-out resources switched on. */
export const uncommented = (text: string) =>
  text.replace(/^# resource "[\s\S]*?^# \}$/gm, (block) => block.replace(/^# /gm, ""));

/** The top-level blocks of a formatted file. An attribute is its code, and an inner block a list of bodies. */
export function blocksIn(text: string) {
  const blocks: { kind: string; labels: string[]; body: any }[] = [];
  const open: any[] = [];
  for (const line of text.split("\n").map((each) => each.trim())) {
    const [, name, code] = /^(\w+) += (.*)$/.exec(line) ?? [];
    if (!line || line.startsWith("#")) continue;
    if (name) open.at(-1)[name] = code;
    else if (line === "}") open.pop();
    else {
      const [kind, ...labels] = line.replaceAll('"', "").split(" ").slice(0, -1);
      const [body, parent] = [{}, open.at(-1)];
      if (parent) parent[kind] = [...(parent[kind] ?? []), body];
      else blocks.push({ kind, labels, body });
      open.push(body);
    }
  }
  return blocks;
}

export async function terraformExporter(simulator: any, options: ServerOptions = {}) {
  const folder = scratchDir();
  const client = await connect(simulator, { ...options, env: { EQUINIX_MCP_EXPORT_DIR: folder, ...options.env } });
  const order = (search: any, tool = "fabric_search") => ({ tool, arguments: search, format: "terraform" });
  async function exported(search: any = { resource: "projects" }) {
    const result = await client.call("fabric_export", order(search));
    const text = readFileSync(result.path, "utf8");
    const blocks = blocksIn(text);
    const imports = blocks.filter(({ kind }) => kind === "import").map(({ body }) => body);
    /** Each imported resource, by its own UUID. */
    const imported = new Map<string, any>();
    for (const { to, id } of imports) {
      const { body, labels } = blocks.find((block) => block.labels.join(".") === to) as any;
      imported.set(id.slice(-37, -1), { ...body, address: to, kind: labels[0], importId: JSON.parse(id) });
    }
    return { result, text, blocks, imported };
  }
  return {
    folder,
    exported,
    refused: (search: any, tool?: string) => client.refused("fabric_export", order(search, tool)),
  };
}

export const AWKWARD_TEXTS = [
  // biome-ignore-start lint/suspicious/noTemplateCurlyInString: These are Terraform's templates.
  '${file("/etc/hosts")}',
  "$${a} $$${b} %%{c} $%{d} %${e}",
  "%{ if true }x%{ endif }",
  '\\${a} \\" \\\\ \\n $" $\\',
  // biome-ignore-end lint/suspicious/noTemplateCurlyInString: These are Terraform's templates.
  'a"\n}\nresource "x" "y" {\r\n',
  "*/ /* # // <<EOT",
  "Zürich 東京 🌐",
  "\u001b[2J\u202e\u2028\u{e0041}\u0000",
  "42",
];

/** Gives the estate the settings that the simulator does not seed. */
export function addRareSettings({ estate, ids }: any) {
  const project = { projectId: ids.projects.production };
  for (const name of AWKWARD_TEXTS) {
    const type = "BGP_IPv4_PREFIX_FILTER";
    const filter = estate.add("routeFilters", { type, name, description: name, state: "PROVISIONED", project });
    estate.add("routeFilterRules", { name, prefix: "10.0.0.0/8", state: "PROVISIONED" }, filter.uuid);
    estate.add("routeFilters", { type, name, state: "DEPROVISIONED", project });
  }
  estate.update("connections", ids.routerConnection, {
    name: 'Zürich → São Paulo "primary"\nlink',
    geoScope: "CONUS",
    order: { purchaseOrderNumber: "PO-7", termLength: 12 },
    additionalInfo: [
      { key: "ASN", value: 65010 },
      { key: "secretKey", value: "aws-secret-for-terraform" },
    ],
    zSide: {
      serviceToken: { type: "VC_TOKEN", uuid: ids.zSideToken },
      additionalInfo: [{ key: "site", value: "east" }],
    },
  });
  estate.update("connections", ids.secondRouterConnection, { notifications: undefined, order: { termLength: 0 } });
  estate.update("routers", ids.router, {
    marketplaceSubscription: { type: "AWS_MARKETPLACE_SUBSCRIPTION", uuid: ids.asn },
  });
  estate.update("networks", ids.networks.EVPLAN, { scope: "LOCAL", location: { metroCode: "DC", region: "AMER" } });
  estate.update("routingProtocols", ids.directProtocol, { directIpv6: { equinixIfaceIp: "2001:db8::1/126" } });
  estate.update("routingProtocols", ids.bgpProtocol, {
    bgpIpv6: {
      customerPeerIp: "2001:db8::2",
      enabled: false,
      outboundASPrependCount: 3,
      inboundMED: 5,
      routesMax: 100,
    },
    bfd: { enabled: true, interval: undefined },
  });
}
