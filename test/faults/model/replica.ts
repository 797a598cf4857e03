import { EventEmitter } from "node:events";
import { DummyDriver, Kysely } from "kysely";
import { FabricClock } from "../../../src/fabric/client/clock.ts";
import { createApplication } from "../../../src/server/remote/application.ts";
import { createLog } from "../../../src/util/log.ts";
import { type Owner, scheduler } from "./scheduler.ts";

const log = createLog("silent");

/** What lies outside a replica. The hooks decide which faults strike, and keep the record. */
export interface Outside {
  settings: any;
  origin: string;
  database: any;
  sealer: any;
  endpoint: any;
  databaseFault(): "before" | "after" | undefined;
  /** Hands a request to Fabric. The function that it gives is called when the replica gets the answer. */
  deliver(request: any, options: any): Promise<() => any>;
}

/** The shared database, with a gate before and after each statement. A transaction is one statement. */
function gatedDatabase(owner: Owner, { database, databaseFault }: Outside): any {
  async function statement(label: string, work: () => Promise<unknown>) {
    await scheduler.gate(owner, label);
    const fault = databaseFault();
    if (fault === "before") throw new Error("The database is unreachable.");
    const result = await scheduler.track(work());
    await scheduler.gate(owner, `is back from ${label}`);
    if (fault === "after") throw new Error("The database's answer was lost.");
    return result;
  }
  const nameOf = (sql: string) => `${sql.split(" ")[0]} ${/(?:from|into|update) "(\w+)"/.exec(sql)?.[1]}`;
  const connection = {
    executeQuery: (query: any) => statement(nameOf(query.sql), () => database.db.executeQuery(query)),
  };
  const executor = database.db.getExecutor();
  const dialect: any = {
    createAdapter: () => executor.adapter,
    createQueryCompiler: () => executor,
    createDriver: () => Object.assign(new DummyDriver(), { acquireConnection: async () => connection }),
  };
  return {
    db: new Kysely({ dialect }),
    exclusively: (lock: string, work: any) =>
      statement(`transaction on ${lock.split(" ")[0]}`, () => database.exclusively(lock, work)),
  };
}

function gatedEndpoint(owner: Owner, { endpoint, deliver }: Outside): any {
  async function send(request: any, options: any) {
    // A replica keeps its token from one schedule to the next, so a gate here would tie a schedule to those before.
    if (request.path === "/oauth2/v1/token") return scheduler.track(endpoint.send(request, options));
    const label = `${request.method} ${request.path.replace(/[\da-f-]{36}/, "{id}")}`;
    await scheduler.gate(owner, label);
    const receive = await scheduler.track(deliver(request, options));
    await scheduler.gate(owner, `is back from ${label}`);
    return receive();
  }
  return { url: endpoint.url, timeoutMs: endpoint.timeoutMs, clock: new FabricClock(), send };
}

/** The whole application behind `serve`, without its listening socket. */
export async function startReplica(name: string, outside: Outside) {
  const { settings, origin, sealer } = outside;
  const owner = { name, crashed: false };
  const application = createApplication(settings, {
    origin,
    sealer,
    log,
    database: gatedDatabase(owner, outside),
    endpoint: gatedEndpoint(owner, outside),
    metrics: undefined,
    practice: [],
    isStopping: () => false,
  });
  await application.services.broker();
  /** What the server reads from Node's own request and response. */
  function bindingsOf({ headers, signal }: Request): any {
    const outgoing = new EventEmitter();
    signal.addEventListener("abort", () => outgoing.emit("close"));
    return { incoming: { headers: { ...Object.fromEntries(headers), host: new URL(origin).host } }, outgoing };
  }
  return {
    fetch: async (request: Request) => application.fetch(request, bindingsOf(request)),
    /** Nothing more that it does reaches the database or Fabric, and its callers hear nothing. */
    crash() {
      owner.crashed = true;
    },
    shutDown: () => void application.services.drain(),
  };
}
