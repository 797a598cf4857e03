import { UsageError } from "../../util/failure.ts";
import { isLoopback } from "../loopback.ts";
import type { Settings } from "../settings/settings.ts";

/** Refuses settings under which a shared server would be unsafe, all at once. */
export function checkServeSettings(settings: Settings, host: string): void {
  const { publicUrl } = settings;
  const exposed = !isLoopback(host) || (publicUrl !== undefined && !isLoopback(new URL(publicUrl).hostname));
  const problems = [
    settings.allowUnconfirmed &&
      "EQUINIX_MCP_ALLOW_UNCONFIRMED_MUTATIONS cannot be used with serve, since any client could then opt out of the question. For hosts without forms, set EQUINIX_MCP_APPROVAL=form-or-browser.",
    !isLoopback(host) &&
      !publicUrl &&
      `EQUINIX_MCP_PUBLIC_URL is required with --host ${host}: the https origin at which people reach the server.`,
    exposed &&
      !settings.allowedUsers &&
      "EQUINIX_MCP_ALLOWED_USERS is required off loopback: the Equinix user names that may sign in, or * for any.",
    settings.databaseUrl &&
      !settings.secret &&
      "EQUINIX_MCP_SECRET is required with EQUINIX_MCP_DATABASE_URL, and must be the same on every replica.",
  ].filter(Boolean);
  if (problems.length) throw new UsageError(problems.join("\n"));
}
