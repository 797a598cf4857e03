import type { HttpBindings } from "@hono/node-server";
import { createMcpHandler, getOAuthProtectedResourceMetadataUrl, type Server } from "@modelcontextprotocol/server";
import type { GrantHolder, Grants } from "../../auth/grants.ts";
import { asAddressed } from "../../auth/loopback-names.ts";
import type { RateLimit } from "../../auth/rate-limit.ts";
import { refusalLogger, type TokenRefusal } from "../../auth/refused-tokens.ts";
import { askedLevelOf } from "../../auth/scopes.ts";
import { isCompanyPerson } from "../../fabric/id-token.ts";
import type { Level } from "../../policy/access.ts";
import type { Db } from "../../store/database.ts";
import type { Mailbox } from "../../store/mailbox.ts";
import type { Sealer } from "../../store/sealer.ts";
import { at, textAt } from "../../util/json.ts";
import { capabilitiesIn } from "../app/extension.ts";
import type { CallOptions } from "../call.ts";
import type { EnabledTools } from "../enabled-tools.ts";
import type { Exchange, QuestionRelay } from "../exchange.ts";
import { createMcpServer } from "../server.ts";
import type { Services } from "../session.ts";
import { classify } from "./classify.ts";
import { LegacyTransport } from "./legacy.ts";
import { respondTo } from "./plain-response.ts";
import { challenge, readJson, refuse } from "./refusals.ts";
import { LegacySession } from "./relay.ts";

export interface McpEndpointOptions {
  /** The endpoint's own public URL, which tokens must be issued for. */
  resource: string;
  grants: Grants;
  db: Db;
  toolsByLevel: Record<Level, EnabledTools>;
  services: Services;
  simulated: boolean;
  limit: RateLimit;
  mailbox: Mailbox;
  sealer: Sealer;
}

/** A caller, and when their request arrived by `performance.now()`: checking it counts against its deadline. */
type TimedGrantHolder = GrantHolder & { arrivedAt: number; isRefusedByLevel?: boolean };

const EQUINIX_REFUSED = "Equinix no longer accepts the credentials of this sign-in.";
const PROVIDER_REFUSED =
  "Your company's sign-in provider has ended your sign-in, or disabled your account. Sign in again.";

const BEARER = /^Bearer +(\S+)$/i;

const isStream = (response: Response) => response.headers.get("content-type")?.includes("event-stream");

/** Streamable HTTP behind OAuth, in both protocol eras. It keeps nothing that another replica would need. */
export class McpEndpoint {
  readonly #options: McpEndpointOptions;
  readonly #logRefusal: (refusal: TokenRefusal) => Promise<void>;
  readonly #legacy = new LegacyTransport();
  readonly #callers = new WeakMap<Request, { caller: TimedGrantHolder; body: unknown }>();
  readonly #modern = createMcpHandler(
    ({ requestInfo }) => {
      const known = requestInfo && this.#callers.get(requestInfo);
      if (!known) throw new Error("A request reached the protocol without a caller.");
      return this.#serverFor(known.caller, known.body, "modern");
    },
    { legacy: "reject" },
  );

  constructor(options: McpEndpointOptions) {
    this.#options = options;
    this.#logRefusal = refusalLogger(options.services.log);
  }

  /** Headers and the client's leaving are read from `node`: a `Request` builds each of them at some cost. */
  async fetch(request: Request, node: HttpBindings): Promise<Response> {
    try {
      return await this.#authenticated(request, node);
    } catch (error) {
      // Not 401, which would have every host throw its tokens away over a database outage.
      this.#options.services.log.error({ err: error }, "request failed");
      return refuse(503, "The server cannot check this request now, so it was not run.", { "retry-after": "5" });
    }
  }

  async #authenticated(request: Request, node: HttpBindings): Promise<Response> {
    const { grants, resource } = this.#options;
    const arrivedAt = performance.now();
    const { authorization, host } = node.incoming.headers;
    const signInAgain = (problem?: string) => challenge(this.#metadataUrl(host), problem);
    const token = BEARER.exec(authorization ?? "")?.[1];
    if (!token) {
      // Every host's first request has no header at all, which is how it learns where to sign in.
      if (authorization) await this.#logRefusal({ reason: "not_a_bearer_token" });
      return signInAgain();
    }
    const caller = await grants.authenticate(token, resource);
    if ("reason" in caller) {
      await this.#logRefusal(caller);
      return signInAgain("The token is unknown, expired or revoked.");
    }

    const response = caller.account.credentialsRefused
      ? undefined
      : await this.#serve(request, node, { arrivedAt, ...caller });
    // A stream that has begun reports the refusal itself, so it is not replaced with a 401.
    if (response && (!caller.account.credentialsRefused || isStream(response))) return response;
    await grants.retire(caller);
    const { person, client_name: client } = caller.grant;
    const provider_error = textAt(caller.account.refusal?.details, "provider_error");
    await this.#logRefusal({ reason: "credentials_refused", person, client, provider_error });
    return signInAgain(isCompanyPerson(person) ? PROVIDER_REFUSED : EQUINIX_REFUSED);
  }

  #metadataUrl(host: string | undefined): string {
    return getOAuthProtectedResourceMetadataUrl(new URL(asAddressed(this.#options.resource, host)));
  }

  async #serve(request: Request, node: HttpBindings, caller: TimedGrantHolder): Promise<Response> {
    const { headers } = node.incoming;
    if (request.method !== "POST") return refuse(405, "This server takes POST only.", { allow: "POST" });
    const read = await readJson(request, headers);
    if ("refusal" in read) return read.refusal;
    const { body } = read;
    const { limit, db, toolsByLevel } = this.#options;

    // Answers and cancellations have their own allowance, so that a busy client can still say no.
    const kind = Array.isArray(body) || (at(body, "method") && at(body, "id") !== undefined) ? "calls" : "replies";
    const wait = await limit(`${kind} ${caller.grant.person}`, Array.isArray(body) ? body.length : 1);
    if (wait) return refuse(429, `Too many calls. Try again in ${wait} seconds.`, { "retry-after": String(wait) });

    const kindOfRequest = classify(headers, body);
    const response = await this.#dispatch(request, node, caller, { body, ...kindOfRequest });
    if (!caller.isRefusedByLevel || isStream(response)) return response;
    // It knows every change type, which most requests have no need to load.
    const { withScopeChallenge } = await import("./step-up.ts");
    return withScopeChallenge(response, {
      body,
      era: kindOfRequest.era,
      granted: caller.grant.level,
      asked: await askedLevelOf(db, caller.grant.id),
      most: toolsByLevel.fabricManager.access,
      metadataUrl: this.#metadataUrl(headers.host),
    });
  }

  async #dispatch(
    request: Request,
    { incoming: { headers }, outgoing }: HttpBindings,
    caller: TimedGrantHolder,
    { body, era, plainCall }: { body: unknown } & ReturnType<typeof classify>,
  ): Promise<Response> {
    const { mailbox, sealer } = this.#options;
    const session =
      era === "legacy" && new LegacySession(mailbox, sealer, caller.grant, headers["mcp-session-id"]?.toString());
    if (plainCall) {
      const call = respondTo(plainCall, this.#callOptionsOf(caller));
      if (outgoing.destroyed) call.cancel();
      outgoing.on("close", () => outgoing.writableFinished || call.cancel());
      if (session) this.#legacy.follow(call, session, plainCall.id);
      if (plainCall.progressToken !== undefined) void call.ended.then(() => this.#retireIfRefused(caller));
      return call.response;
    }
    if (session) return this.#legacy.serve(request, body, session, this.#serverFor(caller, body, era, session));
    this.#callers.set(request, { caller, body });
    return this.#modern.fetch(request, { parsedBody: body });
  }

  #callOptionsOf(caller: TimedGrantHolder): CallOptions {
    const { grant, account, arrivedAt } = caller;
    const { toolsByLevel, services, simulated } = this.#options;
    const session = {
      services,
      account,
      grantId: grant.id,
      person: grant.person,
      address: grant.address ?? undefined,
      client: grant.client_name,
    };
    const onRefusedByLevel = () => {
      caller.isRefusedByLevel = true;
    };
    return { offer: toolsByLevel[grant.level], simulated, session: () => session, arrivedAt, onRefusedByLevel };
  }

  /** A server for one request that is not a plain call. */
  #serverFor(caller: TimedGrantHolder, body: unknown, era: Exchange["era"], relay?: QuestionRelay): Server {
    const clientCapabilities = capabilitiesIn(body) ?? relay?.capabilities;
    const server = createMcpServer({ ...this.#callOptionsOf(caller), era, relay, clientCapabilities });
    server.onclose = () => this.#retireIfRefused(caller);
    return server;
  }

  /** A streamed call can learn of a refusal after its response has left. */
  #retireIfRefused(caller: GrantHolder): void {
    const { services, grants } = this.#options;
    if (caller.account.credentialsRefused)
      grants.retire(caller).catch((err) => services.log.error({ err }, "refused credentials could not be erased"));
  }
}
