import type { Broker, Storage } from "../broker/broker.ts";
import type { BrokerDeps } from "../broker/deps.ts";
import { Endpoint } from "../fabric/client/account.ts";
import type { CallRecord, Services } from "../mcp/session.ts";
import { once } from "../util/once.ts";
import { loadPricing } from "./rate-card-file.ts";
import { companyNetworkOf } from "./settings/network.ts";
import type { Settings } from "./settings/settings.ts";
import { endpointUrl } from "./upstream.ts";

interface ServiceOptions extends Pick<BrokerDeps, "log" | "accessOf" | "reviewPages"> {
  audit?: Services["audit"];
  /** Called when the broker is first needed. */
  storage(): Promise<Storage>;
}

export function openEndpoint(settings: Settings): Endpoint {
  const url = endpointUrl(settings);
  return new Endpoint(url, settings.apiTimeoutMs, companyNetworkOf(settings, url));
}

export function createServices(settings: Settings, { audit, storage, ...options }: ServiceOptions) {
  const pricing = once(() => loadPricing(settings));
  let loaded: Broker | undefined;
  let isStopping = false;
  const broker = once(async () => {
    const { Broker } = await import("../broker/broker.ts");
    loaded = new Broker({
      ...options,
      settings,
      pricing: await pricing(),
      storage: await storage(),
      endpoint: endpointUrl(settings),
    });
    return loaded;
  });
  return {
    log: options.log,
    projects: settings.projects,
    audit: audit ?? ((record: CallRecord) => options.log.info(record, "call")),
    pricing,
    broker,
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
