// Drives the remote server over plain HTTP. It does not import vitest, so scripts can use it too.
import { spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo, Server } from "node:net";
import { fileURLToPath } from "node:url";

const BUNDLE = fileURLToPath(new URL("../../dist/main.js", import.meta.url));

/** Nothing listens here: the redirect is read, not followed. */
export const REDIRECT_URI = "http://127.0.0.1/callback";

export interface Application {
  clientId: string;
  clientSecret: string;
}

export interface Visited {
  url: string;
  status: number;
  headers: Headers;
  text: string;
  /** Where the server sent the browser, when that is outside it. */
  leftFor?: URL;
}

/** A browser without the browser: it keeps cookies, follows redirects within the server, and posts forms. */
export class Visitor {
  readonly origin: string;
  readonly cookies = new Map<string, string>();

  constructor(url: string) {
    this.origin = new URL(url).origin;
  }

  get cookieHeader(): string {
    return [...this.cookies].map((pair) => pair.join("=")).join("; ");
  }

  async visit(address: string | URL, init: RequestInit = {}): Promise<Visited> {
    const url = new URL(address, this.origin);
    const response = await fetch(url, {
      ...init,
      redirect: "manual",
      headers: { accept: "text/html", cookie: this.cookieHeader, ...init.headers },
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line)!;
      if (value) this.cookies.set(name!, value);
      else this.cookies.delete(name!);
    }
    const visited = { url: url.href, status: response.status, headers: response.headers, text: await response.text() };
    const location = response.headers.get("location");
    if (!location) return visited;
    const next = new URL(location, url);
    return next.origin === this.origin ? this.visit(next) : { ...visited, leftFor: next };
  }

  /** Posts to the page's own address, with its CSRF token unless `fields` has another. */
  submit(page: Visited, fields: Record<string, string | string[]>, headers: Record<string, string> = {}) {
    const entries = Object.entries({ csrf: csrfOf(page), ...fields });
    const body = new URLSearchParams(
      entries.flatMap(([name, values]) => [values].flat().map((one) => [name, one] as [string, string])),
    );
    return this.visit(page.url, { method: "POST", body, headers: { origin: this.origin, ...headers } });
  }

  /** Opens a page, signing in on the way if the server asks. */
  async open(address: string | URL, { clientId, clientSecret }: Application): Promise<Visited> {
    const page = await this.visit(address);
    const asked = new URL(page.url).pathname === "/account/sign-in";
    return asked ? this.submit(page, { client_id: clientId, client_secret: clientSecret }) : page;
  }
}

export const csrfOf = (page: Visited) => /name="csrf" value="([^"]*)"/.exec(page.text)?.[1] ?? "";

async function answerOf(pending: Promise<Response>): Promise<any> {
  const response = await pending;
  const text = await response.text();
  return { status: response.status, headers: response.headers, ...(text && JSON.parse(text)) };
}

export function register(url: string, metadata: Record<string, unknown> = {}) {
  const defaults = { client_name: "Test client", redirect_uris: [REDIRECT_URI], token_endpoint_auth_method: "none" };
  const body = JSON.stringify({ ...defaults, ...metadata });
  const headers = { "content-type": "application/json" };
  return answerOf(fetch(new URL("/oauth/register", url), { method: "POST", headers, body }));
}

const defined = (fields: Record<string, string | undefined>) =>
  new URLSearchParams(Object.entries(fields).filter((entry): entry is [string, string] => entry[1] !== undefined));

export function postForm(url: string, path: string, fields: Record<string, string | undefined>) {
  return answerOf(fetch(new URL(path, url), { method: "POST", body: defined(fields) }));
}

/** An authorization request for the MCP endpoint at `url`. A parameter given as `undefined` is left out. */
export function authorizationRequest(url: string, clientId: string, changes: Record<string, string | undefined> = {}) {
  const verifier = randomBytes(32).toString("base64url");
  const query = defined({
    client_id: clientId,
    response_type: "code",
    redirect_uri: REDIRECT_URI,
    code_challenge: createHash("sha256").update(verifier).digest("base64url"),
    code_challenge_method: "S256",
    state: "kept-as-sent",
    resource: url,
    ...changes,
  });
  return { address: new URL(`/oauth/authorize?${query}`, url), verifier };
}

export interface SignInOptions {
  level?: string;
  /** A client that is already registered or published. Without it a new one is registered. */
  clientId?: string;
  clientName?: string;
  visitor?: Visitor;
  request?: Record<string, string | undefined>;
}

/** Goes as far as the code, and gives the form that redeems it. */
export async function obtainCode(url: string, application: Application, options: SignInOptions = {}) {
  const { level = "fabricViewer", visitor = new Visitor(url), clientName = "Test client" } = options;
  const clientId: string = options.clientId ?? (await register(url, { client_name: clientName })).client_id;
  const { address, verifier } = authorizationRequest(url, clientId, options.request);
  const page = await visitor.open(address, application);
  const approved = page.status === 200 ? await visitor.submit(page, { decision: "approve", level }) : page;
  const code = approved.leftFor?.searchParams.get("code");
  if (!code)
    throw new Error(`No code came: HTTP ${approved.status} ${approved.leftFor ?? approved.text.split("<main>")[1]}`);
  const form = {
    grant_type: "authorization_code",
    client_id: clientId,
    code,
    code_verifier: verifier,
    redirect_uri: address.searchParams.get("redirect_uri") ?? undefined,
  };
  return { form, visitor, clientId, returnedTo: approved.leftFor! };
}

/** Registers, signs in, approves and redeems the code. `url` is the MCP endpoint. */
export async function signIn(url: string, application: Application, options: SignInOptions = {}) {
  const { form, ...flow } = await obtainCode(url, application, options);
  const tokens = await postForm(url, "/oauth/token", form);
  if (!tokens.access_token) throw new Error(`No token came: ${JSON.stringify(tokens)}`);
  return { ...flow, code: form.code, token: tokens.access_token as string, tokens };
}

/** One JSON-RPC message as a 2025-era client posts it. */
export function postMessage(url: string, token: string | undefined, message: object, headers = {}) {
  return fetch(url, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: "2.0", ...message }),
  });
}

/** The HTTP status that a token gets. */
export async function statusFor(url: string, token: string | undefined): Promise<number> {
  const response = await postMessage(url, token, { id: 1, method: "ping" });
  await response.arrayBuffer();
  return response.status;
}

/** `fetch` lets no caller choose the Host header. */
export function statusWithHost(url: string | URL, host: string): Promise<number | undefined> {
  return new Promise((resolve, reject) => {
    request(url, { headers: { host } }, (response) => resolve(response.resume().statusCode))
      .on("error", reject)
      .end();
  });
}

export async function listenOnLoopback(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** The built program's `serve`, as a child process on a free port. */
export async function spawnServe(env: Record<string, string>, args: string[] = []) {
  if (!args.includes("--demo") && !env.EQUINIX_API_ENDPOINT) throw new Error("Name a simulator as the endpoint.");
  if (env.EQUINIX_TOKEN_EXCHANGE_SCOPE && !env.EQUINIX_STS_ENDPOINT) throw new Error("Name a loopback token service.");
  const child = spawn(process.execPath, [BUNDLE, "serve", "--port", "0", ...args], { env });
  const exited = once(child, "exit").then(([status]) => status as number | null);
  let [stdout, stderr] = ["", ""];
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  const [, url, port] = await new Promise<string[]>((resolve, reject) => {
    child.stdout.on("data", (chunk) => {
      stdout += chunk;
      const ready = /Serving MCP at (\S+?)[ ,].*port (\d+)/.exec(stdout);
      if (ready) resolve(ready);
    });
    exited.then(() => reject(new Error(`serve ended early: ${stderr}`)));
  });
  return {
    url: url!,
    port: Number(port),
    pid: child.pid!,
    stdout: () => stdout,
    stderr: () => stderr,
    /** Gives the exit status. */
    close(signal: NodeJS.Signals = "SIGTERM") {
      child.kill(signal);
      return exited;
    },
  };
}

/** Sends each request to the next of `ports`, which the caller fills and may change. */
export async function startRoundRobin() {
  const ports: number[] = [];
  let turn = 0;
  const server = createServer((incoming, outgoing) => {
    const { method, url: path, headers } = incoming;
    const port = ports[turn++ % ports.length];
    const onward = request({ host: "127.0.0.1", port, method, path, headers }, (reply) => {
      outgoing.writeHead(reply.statusCode!, reply.headers).flushHeaders();
      reply.on("error", () => outgoing.destroy()).pipe(outgoing);
    });
    onward.on("error", () => outgoing.destroy());
    outgoing.on("close", () => outgoing.writableFinished || onward.destroy());
    incoming.pipe(onward);
  });
  const origin = `http://127.0.0.1:${await listenOnLoopback(server)}`;
  return {
    origin,
    url: `${origin}/fabric`,
    ports,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
