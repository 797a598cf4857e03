import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { UsageError } from "../../util/failure.ts";
import { type JsonRecord, listAt } from "../../util/json.ts";

/** The server's name in a host. Some hosts put it before each tool's name and allow 60 characters in all. */
export const ENTRY_NAME = "equinix-fabric";

type ConfigScope = "user" | "project";

export function scopeOf(word = "user"): ConfigScope {
  if (word === "user" || word === "project") return word;
  throw new UsageError("--scope must be user or project");
}

export interface Launch {
  command: string;
  args: string[];
}

export interface Host {
  title: string;
  /** The config file of each scope that the host has. */
  files: { user(): string; project?(): string };
  /** The key that holds the servers. */
  section: string;
  /** `earlier` is the entry that this one replaces. */
  local(launch: Launch, earlier?: JsonRecord): JsonRecord;
  /** Absent where a remote server cannot be named in the file. */
  remote?(url: string): JsonRecord;
  /** The key of a local server's variables, if it is not `env`. */
  environmentKey?: string;
  /** How its config refers to a variable of the host's own environment. Absent if it fills in none. */
  variableReference?: RegExp;
  /** Written unless the entry already says otherwise. */
  defaults?: JsonRecord;
  /** It cannot show the confirmation form, so changes are approved in a browser. */
  lacksForms?: boolean;
  /** How a person starts the sign-in to a remote server. */
  signIn: string;
  /** What the host wants before it starts a server. */
  trust?: Partial<Record<ConfigScope, string>>;
}

const inHome = (...steps: string[]) => join(homedir(), ...steps);
const xdgConfig = () => process.env.XDG_CONFIG_HOME || inHome(".config");
const firstExisting = (preferred: string, usual: string) => (existsSync(preferred) ? preferred : usual);

function applicationData(): string {
  if (process.platform === "darwin") return inHome("Library", "Application Support");
  return process.platform === "win32" ? process.env.APPDATA || inHome("AppData", "Roaming") : xdgConfig();
}

/** The Windows package has its own copy of the roaming folder, and reads only that. */
function claudeDesktopFolder(): string {
  const local = process.env.LOCALAPPDATA || inHome("AppData", "Local");
  const packaged = join(local, "Packages", "Claude_pzs8sxrjxfjjc", "LocalCache", "Roaming", "Claude");
  return firstExisting(packaged, join(applicationData(), "Claude"));
}

const openCodeFile = (folder: string) =>
  firstExisting(resolve(folder, "opencode.jsonc"), resolve(folder, "opencode.json"));

/** What a browser needs in order to open on Linux. Codex passes a server only the variables that its entry names. */
export const DESKTOP_VARIABLES = [
  "BROWSER",
  "DBUS_SESSION_BUS_ADDRESS",
  "DISPLAY",
  "WAYLAND_DISPLAY",
  "WSL_INTEROP",
  "XAUTHORITY",
  "XDG_CONFIG_DIRS",
  "XDG_CONFIG_HOME",
  "XDG_CURRENT_DESKTOP",
  "XDG_DATA_DIRS",
  "XDG_RUNTIME_DIR",
  "XDG_SESSION_TYPE",
  "KDE_SESSION_VERSION",
];

const plain = (launch: Launch) => ({ ...launch });
const typedStdio = (launch: Launch) => ({ type: "stdio", ...launch });
const typedHttp = (url: string) => ({ type: "http", url });
const GEMINI_TRUST = "Gemini CLI starts servers only in folders that you have trusted.";

export const HOSTS: ReadonlyMap<string, Host> = new Map(
  Object.entries<Host>({
    "claude-code": {
      title: "Claude Code",
      variableReference: /\$\{(?<name>\w+)(?::-(?<fallback>[^}]*))?\}/g,
      files: {
        user: () => join(process.env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json"),
        project: () => resolve(".mcp.json"),
      },
      section: "mcpServers",
      local: typedStdio,
      remote: typedHttp,
      signIn: `Type /mcp and choose ${ENTRY_NAME} to sign in.`,
      trust: { project: "Claude Code will ask you to approve the project's server." },
    },
    "claude-desktop": {
      title: "Claude Desktop",
      files: { user: () => join(claudeDesktopFolder(), "claude_desktop_config.json") },
      section: "mcpServers",
      local: plain,
      lacksForms: true,
      signIn:
        "Open Settings > Connectors > Add custom connector, and give it this URL. It must be reachable from the internet.",
    },
    cursor: {
      title: "Cursor",
      variableReference: /\$\{env:(?<name>\w+)\}/g,
      files: { user: () => inHome(".cursor", "mcp.json"), project: () => resolve(".cursor", "mcp.json") },
      section: "mcpServers",
      local: typedStdio,
      remote: (url) => ({ url }),
      signIn: "It asks you to sign in when it first connects.",
    },
    vscode: {
      title: "VS Code",
      variableReference: /\$\{env:(?<name>\w+)\}/g,
      files: {
        user: () => join(applicationData(), "Code", "User", "mcp.json"),
        project: () => resolve(".vscode", "mcp.json"),
      },
      section: "servers",
      local: typedStdio,
      remote: typedHttp,
      signIn: "It asks you to sign in when it first connects.",
    },
    codex: {
      title: "Codex",
      files: {
        user: () => join(process.env.CODEX_HOME || inHome(".codex"), "config.toml"),
        project: () => resolve(".codex", "config.toml"),
      },
      section: "mcp_servers",
      local: (launch, earlier) => ({
        ...launch,
        env_vars: [...new Set([...listAt(earlier, "env_vars"), ...DESKTOP_VARIABLES])],
      }),
      remote: (url) => ({ url }),
      // Longer than the five minutes for which a change waits for a person.
      defaults: { tool_timeout_sec: 360 },
      signIn: `Run \`codex mcp login ${ENTRY_NAME}\` to sign in.`,
      trust: { project: "Codex reads a project's file only once you have trusted the project." },
    },
    gemini: {
      title: "Gemini CLI",
      variableReference: /\$\{(?<name>\w+)(?::-(?<fallback>[^}]*))?\}|\$(?<bare>\w+)/g,
      files: {
        user: () => join(process.env.GEMINI_CLI_HOME || homedir(), ".gemini", "settings.json"),
        project: () => resolve(".gemini", "settings.json"),
      },
      section: "mcpServers",
      local: plain,
      // It refuses to sign in where the name resolves to a private address, which can differ between office and VPN.
      remote: (url) => ({ httpUrl: url, oauth: { enabled: true, allowPrivateNetwork: true } }),
      lacksForms: true,
      signIn: `Type /mcp auth ${ENTRY_NAME} to sign in.`,
      trust: { user: GEMINI_TRUST, project: GEMINI_TRUST },
    },
    opencode: {
      title: "OpenCode",
      variableReference: /\{env:(?<name>\w+)\}/g,
      files: { user: () => openCodeFile(join(xdgConfig(), "opencode")), project: () => openCodeFile(".") },
      section: "mcp",
      local: ({ command, args }) => ({ type: "local", command: [command, ...args] }),
      remote: (url) => ({ type: "remote", url }),
      environmentKey: "environment",
      lacksForms: true,
      signIn: `Run \`opencode mcp auth ${ENTRY_NAME}\` to sign in.`,
    },
  }),
);
