import manifest from "../../package.json" with { type: "json" };
import { DESKTOP_VARIABLES, ENTRY_NAME, HOSTS } from "../../src/cli/install/hosts.ts";
import { SETTING_NAMES, SETTINGS, type Setting } from "../../src/server/settings/declarations.ts";

const { name, version, description, license } = manifest;
const TITLE = "Equinix Fabric (independent)";
const author = { name: `The ${name} project` };

export const MCPB_FILE = `${name}-${version}.mcpb`;

const plain = (markdown: string) => markdown.replace(/\[(.*?)\]\(.*?\)/g, "$1").replaceAll("`", "");

/** What a host asks for in its own dialog. */
const ASKED = {
  client_id: { title: "Client id", setting: SETTINGS.clientId, required: true },
  client_secret: { title: "Client secret", setting: SETTINGS.clientSecret, required: true },
  sandbox: { title: "Sandbox", setting: SETTINGS.sandbox },
  toolsets: { title: "Toolsets", setting: SETTINGS.toolsets },
  approval: { title: "Approval", setting: SETTINGS.approval },
  projects: { title: "Projects", setting: SETTINGS.projects },
  max_monthly_cost: { title: "Monthly cost limit", setting: SETTINGS.maxMonthlyCost },
};
type Fields = [string, { title: string; setting: Setting; required?: boolean }][];
const asked: Fields = Object.entries(ASKED);

// Claude Desktop has no shell to take these from. In the plugin, a blank field would hide the shell's value.
const askedByBundle: Fields = [
  ...asked,
  ["proxy", { title: "Proxy", setting: SETTINGS.httpsProxy }],
  ["certificates", { title: "Company certificates", setting: SETTINGS.extraCaCerts }],
];

function userConfig(fields: Fields, defaults: Record<string, string> = {}) {
  return Object.fromEntries(
    fields.map(([key, { title, setting, required }]) => [
      key,
      {
        type: "string",
        title,
        description: plain(setting.meaning),
        sensitive: setting.secret,
        required,
        // Without a default, a field left empty reaches the server as its placeholder.
        default: required ? undefined : (defaults[key] ?? setting.fallback ?? ""),
      },
    ]),
  );
}

const envOf = (fields: Fields) =>
  Object.fromEntries(fields.map(([key, { setting }]) => [setting.names[0], `\${user_config.${key}}`]));

export const mcpbManifest = (platforms: string[]) => ({
  manifest_version: "0.3",
  name,
  display_name: TITLE,
  version,
  description,
  author,
  license,
  server: {
    type: "node",
    entry_point: "dist/main.js",
    mcp_config: { command: "node", args: [`\${__dirname}/dist/main.js`], env: envOf(askedByBundle) },
  },
  tools_generated: true,
  // Claude Desktop cannot show the approval form.
  user_config: userConfig(askedByBundle, { approval: "browser" }),
  compatibility: { platforms, runtimes: { node: manifest.engines.node } },
});

const identity = { name: ENTRY_NAME, version, description, author, license };
const plugin = { ...identity, userConfig: userConfig(asked) };

// Codex has no dialog for a plugin's settings, and gives a server only the variables that its entry lists.
const codexServer = {
  command: name,
  args: ["--default-env-file"],
  env_vars: [...new Set([...SETTING_NAMES, "https_proxy", "http_proxy", "no_proxy", ...DESKTOP_VARIABLES])],
  ...HOSTS.get("codex")?.defaults,
};

const serverJson = {
  $schema: "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
  // A registry wants a namespace that the publisher owns, and there is none yet.
  name: `unpublished/${name}`,
  title: TITLE,
  description: "Whole answers about an Equinix Fabric account, and no change that a person did not approve.",
  version,
  packages: [
    {
      registryType: "mcpb",
      identifier: MCPB_FILE,
      version,
      transport: { type: "stdio" },
      environmentVariables: Object.values<Setting>(SETTINGS)
        .filter(({ meaning }) => !meaning.startsWith("`serve`"))
        .map((setting) => ({
          name: setting.names[0],
          description: plain(setting.meaning),
          isRequired: asked.find(([, field]) => field.setting === setting)?.[1].required,
          isSecret: setting.secret,
          default: setting.fallback,
        })),
    },
  ],
  remotes: [
    {
      type: "streamable-http",
      url: "https://{host}/fabric",
      variables: { host: { description: "Where your team runs the server.", isRequired: true } },
    },
  ],
};

const json = (value: unknown) => () => `${JSON.stringify(value, null, 2)}\n`;

/** Manifests that repeat the version or the settings, by path. */
export const MANIFESTS = {
  "server.json": json(serverJson),
  ".claude-plugin/marketplace.json": json({
    name,
    description,
    owner: author,
    plugins: [{ name: ENTRY_NAME, source: "./plugin", description }],
  }),
  // Hosts differ in which of these two they read.
  "plugin/plugin.json": json(plugin),
  "plugin/.claude-plugin/plugin.json": json(plugin),
  "plugin/.mcp.json": json({ mcpServers: { fabric: { command: name, env: envOf(asked) } } }),
  "plugin/.codex-plugin/plugin.json": json({
    ...identity,
    skills: "./skills/",
    mcpServers: "./.codex-plugin/mcp.json",
  }),
  "plugin/.codex-plugin/mcp.json": json({ mcpServers: { fabric: codexServer } }),
};
