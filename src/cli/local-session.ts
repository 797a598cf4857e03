import { Account, Endpoint } from "../fabric/account.ts";
import type { Session } from "../mcp/session.ts";
import { createLog } from "../text/log.ts";
import type { Settings } from "./settings.ts";
import { endpointUrl, operatorCredentials } from "./upstream.ts";

export interface LocalSession extends Session {
  /** Lets a write in flight finish, then closes everything. */
  close(): Promise<void>;
}

/** The one caller of a stdio server: the operator, with their own credentials. */
export async function openLocalSession(settings: Settings): Promise<LocalSession> {
  const log = createLog(settings.logLevel);
  const endpoint = new Endpoint(endpointUrl(settings), settings.apiTimeoutMs);
  return {
    account: new Account(endpoint, operatorCredentials(settings), settings.concurrency),
    grantId: "stdio",
    services: { log, projects: settings.projects, audit: (record) => log.info(record, "call") },
    close: () => endpoint.close(),
  };
}
