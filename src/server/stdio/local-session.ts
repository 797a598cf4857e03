import { randomSecret } from "../../auth/random.ts";
import type { Storage } from "../../broker/broker.ts";
import { Account } from "../../fabric/client/account.ts";
import { createLog } from "../../util/log.ts";
import type { localReviewPages } from "../../web/local-review.tsx";
import { createServices, openEndpoint, openTokenService } from "../services.ts";
import type { Settings } from "../settings/settings.ts";
import { operatorCredentials } from "../upstream.ts";

export type LocalSession = ReturnType<typeof openLocalSession>;

const SWEEP_MS = 3_600_000;

/** Proposals and their key live in memory and end with the process. The journal is on disk. */
async function openStorage(settings: Settings): Promise<Storage> {
  const [{ openDatabase }, { Sealer }, { sqliteLocation }] = await Promise.all([
    import("../../store/open.ts"),
    import("../../store/sealer.ts"),
    import("../data-dir.ts"),
  ]);
  const journal = await openDatabase(settings.inMemory ? "memory" : sqliteLocation(settings));
  return { journal, proposals: await openDatabase("memory"), sealer: new Sealer(randomSecret()) };
}

/** The one caller of a stdio server: the operator, with their own credentials. */
export function openLocalSession(settings: Settings, simulated: boolean) {
  const endpoint = openEndpoint(settings);
  const given = operatorCredentials(settings);
  const credentials = "scope" in given ? { ...given, tokenService: openTokenService(settings, given.scope) } : given;
  const account = new Account(endpoint, credentials, settings.concurrency);
  let opened: Storage | undefined;
  let pages: ReturnType<typeof localReviewPages> | undefined;
  const log = createLog(settings.logLevel);
  const services: ReturnType<typeof createServices> = createServices(settings, {
    log,
    reviewPages: {
      async open(changeId) {
        const web = await import("../../web/local-review.tsx");
        const reviews = async () => (await services.broker()).reviews;
        pages ??= web.localReviewPages({ account, reviews, browser: settings.browser, simulated, log });
        return pages.open(changeId);
      },
    },
    accessOf: async () => settings,
    async saveExport(file) {
      const [{ folderDestination }, { exportDirOf }] = await Promise.all([
        import("../../export/folder.ts"),
        import("../data-dir.ts"),
      ]);
      return folderDestination(exportDirOf(settings))(file);
    },
    async storage() {
      opened = await openStorage(settings);
      return opened;
    },
  });
  const sweeping = setInterval(services.sweep, SWEEP_MS).unref();
  return {
    account,
    services,
    grantId: "stdio",
    /** Lets a write in flight finish, then closes everything. */
    async close() {
      clearInterval(sweeping);
      await services.drain();
      if ("tokenService" in credentials) await credentials.tokenService.close();
      await Promise.all([endpoint.close(), pages?.close(), opened?.journal.close(), opened?.proposals.close()]);
    },
  };
}
