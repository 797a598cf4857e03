import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { sql } from "kysely";
import { onTestFinished, vi } from "vitest";
import { Endpoint } from "../../../src/fabric/client/account.ts";
import { databaseLocation } from "../../../src/server/data-dir.ts";
import { parseSettings } from "../../../src/server/settings/settings.ts";
import { openDatabase } from "../../../src/store/open.ts";
import { Sealer } from "../../../src/store/sealer.ts";
import { NETWORK } from "../../support/broker.ts";
import { connectClient, simulate } from "../../support/harness.ts";
import { serve, storeEnvironment } from "../../support/remote.ts";
import { emptyHistory } from "./history.ts";
import { type Outside, startReplica } from "./replica.ts";
import { scheduler } from "./scheduler.ts";

export const FORM_TIMEOUT_MS = 300_000;
export const NO_FAULTS = { reads: 0, writes: 0, database: 0 };
const SECRET = "a secret for tests only, 32 or more long";

const FAULTS = [
  { status: 401 },
  { status: 400 },
  { status: 503 },
  { reset: true },
  { status: 502, when: "after" },
  { reset: true, when: "after" },
] as const;

/** Two replicas on one database, a simulator, and real clients of both protocol eras, each under its own grant. */
export async function createWorld(store: string) {
  const simulator = await simulate({ healthy: true, tokenSeconds: 86_400 });
  // People sign in and revoke here. No client calls it.
  const portal = await serve(simulator, {
    ...(await storeEnvironment(store)),
    EQUINIX_MCP_SECRET: SECRET,
    EQUINIX_MCP_TOOLSETS: "mutate,operate",
    EQUINIX_MCP_ELICIT_TIMEOUT_MS: String(FORM_TIMEOUT_MS),
    EQUINIX_MCP_CALLS_PER_MINUTE: "1000000",
  });
  const settings = parseSettings(portal.env);
  const database = await openDatabase(databaseLocation(settings));
  const { db } = database;
  if (store === "SQLite") await sql`pragma synchronous = off`.execute(db);
  const endpoint = new Endpoint(simulator.url, settings.apiTimeoutMs);
  const signIns = [];
  for (const name of ["modern", "modern-2", "legacy", "legacy-2"])
    signIns.push({ name, ...(await portal.signIn("admin", { level: "fabricManager", clientName: name })) });
  const grants = await db.selectFrom("grants").selectAll().execute();
  const { visitor } = signIns[0]!;
  const consents = await visitor.visit("/account/consents");

  const [realNow, start] = [Date.now, Date.now()];
  scheduler.begin(0, start);
  Date.now = () => scheduler.now;
  // A crashed replica's heartbeats must not outlive it.
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(async () => {
    vi.useRealTimers();
    Date.now = realNow;
    await Promise.all([database.close(), endpoint.close()]);
  });

  const journal = async () =>
    (await db.selectFrom("journal").selectAll().execute()).map((row) => ({ ...row, ...JSON.parse(row.record) }));

  async function deliver(request: any, options: any) {
    const { history, faultRates } = world;
    const fault: any = scheduler.chance(options.freshSocket ? faultRates.writes : faultRates.reads)
      ? scheduler.pick(FAULTS)
      : undefined;
    if (fault) {
      scheduler.trace.push(`    fault ${JSON.stringify(fault)}`);
      simulator.inject(fault);
    }
    const seen = simulator.requests.length;
    const reply = endpoint.send(request, options);
    await reply.catch(() => {});
    simulator.clearFaults();
    const received = simulator.requests[seen];
    if (received && simulator.writes().includes(received)) {
      const applied = fault?.when === "after" || received.status! < 300;
      const journalled = (await journal()).map((entry) => entry.request);
      history.writes.push({ request: received, at: scheduler.now, applied, journalled });
    }
    return () => {
      if (received?.dryRun) history.dryRuns.push({ rawBody: received.rawBody, answeredAt: scheduler.now });
      return reply;
    };
  }

  function databaseFault() {
    if (!scheduler.chance(world.faultRates.database)) return undefined;
    world.history.databaseFaults++;
    scheduler.trace.push("    the database fails");
    return scheduler.pick(["before", "after"] as const);
  }

  const { origin } = new URL(portal.url);
  const outside: Outside = { settings, origin, database, sealer: new Sealer(SECRET), endpoint, deliver, databaseFault };
  const replicas = [await startReplica("A", outside), await startReplica("B", outside)];

  /** A load balancer with no affinity. */
  async function balance(url: any, init: any) {
    const { history } = world;
    const response = await scheduler.pick(replicas).fetch(new Request(url, init));
    const cancelled = /"reason":"call (\d+)"/.exec(init.body ?? "");
    if (cancelled && response.ok) history.cancelledAt.set(Number(cancelled[1]), scheduler.now);
    return response;
  }

  async function connect({ name, token, clientId }: any, showsForms = true) {
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    const transport = new StreamableHTTPClientTransport(new URL(portal.url), { requestInit, fetch: balance });
    const era = name.startsWith("modern") ? "modern" : "legacy";
    const onForm = showsForms ? (params: any) => world.onForm(client, params) : undefined;
    const connected = await scheduler.until(connectClient(transport, { era, onForm }));
    const grant = grants.find(({ client_id }) => client_id === clientId)!.id;
    const client: any = { name: showsForms ? name : `${name} without forms`, era, grant, sdk: connected.client };
    return client;
  }

  const seeded = new Set(simulator.estate.networks.map(({ uuid }) => uuid));
  const world = {
    simulator,
    journal,
    clients: [] as any[],
    formless: [] as any[],
    history: emptyHistory(),
    faultRates: NO_FAULTS,
    onForm: (_client: any, _params: any): Promise<unknown> => Promise.reject(new Error("No schedule is running.")),
    /** The network that updates act on. */
    subject: simulator.ids.networks.IPWAN as string,

    revoke: (grant: string) => visitor.submit(consents, { grant }),
    async restart(index: number, how: "crash" | "shutDown") {
      replicas[index]![how]();
      replicas[index] = await startReplica("AB"[index]!, outside);
    },
    /** Puts everything back, so that a schedule depends on its seed alone. */
    async reset(seed: number) {
      for (const { uuid } of simulator.estate.networks)
        if (!seeded.has(uuid)) simulator.estate.remove("networks", uuid as string);
      simulator.estate.update("networks", world.subject, { name: "as-seeded" });
      simulator.requests.length = 0;
      for (const table of ["proposals", "journal", "relayed"] as const) await db.deleteFrom(table).execute();
      const granted = { revoked_at: null, last_called_at: start, expires_at: grants[0]!.expires_at };
      await db.updateTable("grants").set(granted).execute();
      vi.clearAllTimers();
      scheduler.begin(seed, start);
      world.history = emptyHistory();
    },
  };
  for (const signIn of signIns) world.clients.push(await connect(signIn));
  for (const signIn of [signIns[0], signIns[2]]) world.formless.push(await connect(signIn, false));
  // Modules that load on first use take real time, which no gate governs.
  for (const change of [NETWORK, { change_type: "network_update", spec: { uuid: world.subject, name: "warm" } }])
    await scheduler.until(world.clients[0].sdk.callTool({ name: "fabric_propose_change", arguments: change }));
  return world;
}

export type World = Awaited<ReturnType<typeof createWorld>>;
