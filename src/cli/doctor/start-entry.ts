import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { capped } from "../../util/escape.ts";
import { messageOf } from "../../util/failure.ts";
import { textAt } from "../../util/json.ts";
import { PRODUCT } from "../../util/product.ts";
import { certificateStoreVariables } from "../install/settings-file.ts";
import { unfilledSettings } from "../invocation.ts";
import { type CheckResult, fail, ok, warn } from "./check-result.ts";
import type { HostEntry } from "./entries.ts";

const START_TIMEOUT_MS = 30_000;
const CREDENTIALS = "Credentials";

/** The end of what a server printed. It may be another release, or a wrapper, that prints a URL with its password. */
function endOfOutput(stderr: string): string {
  const lines = stderr.split("\n").filter((line) => line.trim() && !line.startsWith('{"level"'));
  const masked = lines.slice(-4).map((line) => line.replace(/[^\s'"]*:\S*@/g, "…@").trim());
  return capped(masked.join(" "), 600);
}

/** The call's result, or `undefined` where the entry's toolsets leave the search out. */
async function searchMetros(client: Client) {
  const { tools } = await client.listTools();
  if (!tools.some(({ name }) => name === "fabric_search")) return undefined;
  return client.callTool({ name: "fabric_search", arguments: { resource: "metros", limit: 1 } });
}

/** Starts the entry as a desktop host does, with its own variables and only the basic ones of this shell. */
async function checkEntry({ title, path, reinstall, command, args, env, cwd, flags }: HostEntry): Promise<CheckResult> {
  const transport = new StdioClientTransport({ command, args, env, cwd, stderr: "pipe" });
  const settingsFile = flags["env-file"] ?? path;
  let stderr = "";
  transport.stderr?.on("data", (chunk) => {
    stderr = (stderr + chunk).slice(-100_000);
  });
  const client = new Client({ ...PRODUCT, name: "doctor" });
  try {
    await client.connect(transport, { timeout: START_TIMEOUT_MS });
    const result = await searchMetros(client);
    const said = (field: string) => textAt(result?.structuredContent, field) ?? "";
    if (!result || said("error") === "forbidden_by_account") return ok(title, "its entry starts");
    if (!result.isError) return ok(title, `its entry starts and reads from ${flags.demo ? "the simulator" : "Fabric"}`);
    if (said("error") === "credentials_refused")
      return fail(
        CREDENTIALS,
        `in ${title}: ${said("message")}`,
        `Mend them in ${settingsFile}. No further entry was tried, since five failures in a row can lock the Equinix user.`,
      );
    const shellOnly = ["NODE_EXTRA_CA_CERTS", ...Object.keys(certificateStoreVariables())].filter(
      (name) => process.env[name] && !env[name],
    );
    const hint = shellOnly.length
      ? `A host does not see this shell's ${shellOnly.join(", ")}: run ${reinstall} again. `
      : "";
    return fail(title, `its entry starts, but cannot read from Fabric: ${said("message")}`, hint + said("next_step"));
  } catch (error) {
    const reason = endOfOutput(stderr) || messageOf(error);
    return fail(title, `its entry does not work: ${reason}`, `Mend ${settingsFile}, or run ${reinstall} again.`);
  } finally {
    await client.close();
  }
}

/** One at a time, so that credentials which are refused are sent once. */
export async function* startEntries(entries: HostEntry[]): AsyncGenerator<CheckResult> {
  for (const entry of entries) {
    const unfilled = unfilledSettings(entry.env);
    if (unfilled.length)
      yield warn(
        entry.title,
        `nothing fills in ${unfilled.join(", ")}, which counts as unset`,
        `Write the value out in the env file, and remove it from ${entry.path}.`,
      );
    const check = await checkEntry(entry);
    yield check;
    if (check.subject === CREDENTIALS) return;
  }
}
