import type { Broker, Storage } from "../broker/broker.ts";
import type { BrokerDeps } from "../broker/deps.ts";
import { Endpoint, TokenService } from "../fabric/client/account.ts";
import type { CallRecord, Services, Session } from "../mcp/session.ts";
import { messageOf } from "../util/failure.ts";
import { sha256 } from "../util/hash.ts";
import { once } from "../util/once.ts";
import { loadPricing } from "./rate-card-file.ts";
import { companyNetworkOf } from "./settings/network.ts";
import type { Settings } from "./settings/settings.ts";
import { endpointUrl, tokenServiceUrl } from "./upstream.ts";

interface ServiceOptions extends Pick<BrokerDeps, "log" | "accessOf" | "reviewPages"> {
  audit?: Services["audit"];
  saveExport: Services["saveExport"];
  /** Called when the broker or a kept price is first needed. */
  storage(): Promise<Storage>;
}

export function openEndpoint(settings: Settings): Endpoint {
  const url = endpointUrl(settings);
  return new Endpoint(url, settings.apiTimeoutMs, companyNetworkOf(settings, url));
}

export function openTokenService(settings: Settings, scope: string): TokenService {
  const url = tokenServiceUrl(settings);
  return new TokenService(url, scope, settings.apiTimeoutMs, companyNetworkOf(settings, url));
}

export function createServices(settings: Settings, { audit, storage, saveExport, ...options }: ServiceOptions) {
  const pricing = once(() => loadPricing(settings));
  const openStorage = once(storage);
  let loaded: Broker | undefined;
  let isStopping = false;
  const broker = once(async () => {
    const { Broker } = await import("../broker/broker.ts");
    loaded = new Broker({
      ...options,
      settings,
      pricing: await pricing(),
      storage: await openStorage(),
      endpoint: endpointUrl(settings),
    });
    return loaded;
  });
  async function keptPrices({ account, person }: Session) {
    // A ready-made token names nobody, and the next one can be another company's.
    const name = person ?? (await account.userName()) ?? (settings.token && `token ${sha256(settings.token)}`);
    if (!name) return undefined;
    try {
      const [{ KeptPrices }, { journal }] = await Promise.all([import("../pricing/kept-prices.ts"), openStorage()]);
      return new KeptPrices(journal.db, { person: name, endpoint: account.endpointUrl }, options.log);
    } catch (error) {
      options.log.warn(`Prices are not being kept: ${messageOf(error)}`);
      return undefined;
    }
  }
  return {
    log: options.log,
    projects: settings.projects,
    audit: audit ?? ((record: CallRecord) => options.log.info(record, "call")),
    pricing,
    keptPrices,
    broker,
    saveExport,
    mayContinue: async (grantId: string) => !isStopping && (await options.accessOf(grantId)) !== undefined,
    /** Lets writes in flight finish. Jobs that are between calls stop. */
    async drain() {
      isStopping = true;
      await loaded?.drain();
    },
    /** Removes proposals that ended long ago. */
    sweep: async () => loaded?.sweep(),
  };
}
