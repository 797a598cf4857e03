import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { dirname, join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { companyNetworkOf } from "../../src/server/settings/network.ts";
import { parseSettings } from "../../src/server/settings/settings.ts";
import { runCli } from "../support/cli.ts";
import { environmentFor, scratchDir, simulate, spawnServer } from "../support/harness.ts";
import { authorizationRequest, serve, signIn, Visitor } from "../support/remote.ts";

const PASSWORD = "hunter2#a@b/c%d";
const networkFor = (variables: any) => companyNetworkOf(parseSettings(variables), "https://api.example.com");

test.each([
  ["proxy.example.com:3128", "http://proxy.example.com:3128"],
  ["HTTP://Proxy:3128/", "http://proxy:3128"],
  ["[::1]:3128", "http://[::1]:3128"],
  ["socks5h://proxy:1080", "socks5://proxy:1080"],
  ["me:a#b@proxy:1", "http://me:a%23b@proxy:1"],
  ["https://me:a/b?c:d@proxy:1", "https://me:a%2Fb%3Fc%3Ad@proxy:1"],
  ["http://me@corp:a@b@proxy:1", "http://me%40corp:a%40b@proxy:1"],
  ["http://CORP\\me:100%sure@proxy:1", "http://CORP%5Cme:100%25sure@proxy:1"],
  ["http://me:a%23b@proxy:1", "http://me:a%23b@proxy:1"],
  ["http://me:#%41@proxy:1", "http://me:%23%2541@proxy:1"],
])("the proxy %s is %s", (typed, proxy) => {
  for (const name of ["HTTPS_PROXY", "https_proxy", "http_proxy"])
    expect(networkFor({ [name]: typed }).proxy).toBe(proxy);
});

test.each([
  "me:hunter2",
  "http://me:hunter2@",
  "http://me:hunter2@proxy:port",
  "proxy:3128@me:hunter2",
  "hunter2://proxy",
  "http://hunter2/proxy.pac",
  "http=hunter2:80;https=hunter2:80",
  `http://\${USER}:hunter2@proxy:1`,
])("the proxy %s is refused by name alone", (HTTPS_PROXY) => {
  expect(() => networkFor({ HTTPS_PROXY })).toThrow(/^HTTPS_PROXY (?!.*hunter2)/);
});

test("NO_PROXY is read as people write it", () => {
  expect(networkFor({ no_proxy: "a.com; *b.com, https://c.com/" }).noProxy).toBe("a.com,b.com,c.com");
  expect(networkFor({ NO_PROXY: "localhost,*" }).noProxy).toBe("*");
});

test("a bad proxy or certificate file stops each command by name, but not the demo", async () => {
  const notPem = join(scratchDir(), "ca.der");
  writeFileSync(notPem, "0\x82");
  const account = { EQUINIX_API_ENDPOINT: "https://127.0.0.1:9", EQUINIX_API_TOKEN: "token" };
  const HTTPS_PROXY = "http://me:hunter2#@proxy:port";
  for (const args of [
    [],
    ["serve", "--port", "0"],
    ["doctor"],
    ["doctor", "--url", "https://127.0.0.1:9"],
    ["install", "cursor"],
  ]) {
    const result = await runCli(args, { ...account, HTTPS_PROXY });
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining("HTTPS_PROXY must be") });
    expect(JSON.stringify(result)).not.toContain("hunter2");
  }
  expect((await runCli(["--demo"], { HTTPS_PROXY })).status).toBe(0);
  expect(() => networkFor({ NODE_EXTRA_CA_CERTS: notPem })).toThrow("holds no PEM certificate");
  expect(() => networkFor({ NODE_EXTRA_CA_CERTS: `${notPem}.gone` })).toThrow("NODE_EXTRA_CA_CERTS cannot be read");
});

async function portOf(server: any): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

function relay(socket: any, port: number | string) {
  const onward = connect(Number(port), "127.0.0.1").on("error", () => socket.destroy());
  socket
    .on("error", () => onward.destroy())
    .pipe(onward)
    .pipe(socket);
}

/** The simulator behind a private certificate, and a proxy to it that wants a password. */
async function company() {
  const [simulator, folder] = [await simulate({ connections: 0 }), scratchDir()];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out ca.pem -subj /CN=test";
  execFileSync("openssl", [...request.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], {
    cwd: folder,
    stdio: "pipe",
  });
  const [key, cert] = ["key", "ca.pem"].map((file) => readFileSync(join(folder, file)));
  const port = await portOf(createTlsServer({ key, cert }, (socket) => relay(socket, new URL(simulator.url).port)));
  const tunnels: boolean[] = [];
  const proxy = createServer().on("connect", ({ headers }, socket) => {
    tunnels.push(headers["proxy-authorization"] === `Basic ${btoa(`me:${PASSWORD}`)}`);
    if (!tunnels.at(-1)) return void socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    relay(socket, port);
  });
  const account = environmentFor(simulator, { env: { EQUINIX_API_ENDPOINT: `https://127.0.0.1:${port}` } });
  const network = {
    https_proxy: `me:${PASSWORD}@127.0.0.1:${await portOf(proxy)}`,
    NODE_EXTRA_CA_CERTS: join(folder, "ca.pem"),
  };
  return { simulator, account, network, tunnels, port, HOME: scratchDir() };
}

describe.skipIf(spawnSync("openssl", ["version"]).status !== 0)("behind a proxy and a private authority", () => {
  test("stdio gets through from the env file, and goes direct for NO_PROXY", async () => {
    const { simulator, account, network, tunnels } = await company();
    const file = join(dirname(network.NODE_EXTRA_CA_CERTS), "settings.env");
    writeFileSync(file, `https_proxy=${network.https_proxy}\nNODE_EXTRA_CA_CERTS=ca.pem\n`);
    for (const NO_PROXY of ["localhost;127.0.0.1", ""]) {
      const env = { ...account, NO_PROXY, EQUINIX_MCP_LOG_LEVEL: "debug" };
      const { call, stderr } = await spawnServer(simulator, { env, args: ["--env-file", file] });
      expect((await call("fabric_search", { resource: "metros" })).rows.flat()).toContain("DC");
      expect(tunnels.includes(true)).toBe(!NO_PROXY);
      expect(stderr()).not.toContain("hunter2");
    }
  });

  test("a SOCKS proxy is spoken to without TLS, and gets the password as it was typed", async () => {
    const { simulator, account, network, port } = await company();
    const passwords: string[] = [];
    // RFC 1928 and 1929: the methods, then the user name and password, then the address.
    const socks = createTcpServer(async (socket) => {
      await once(socket, "data");
      const [login] = await once(socket.write(Buffer.of(5, 2)) && socket, "data");
      passwords.push(login.subarray(3 + login[1]).toString());
      await once(socket.write(Buffer.of(1, 0)) && socket, "data");
      socket.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
      relay(socket, port);
    });
    const env = { ...account, ...network, https_proxy: `socks5://me:${PASSWORD}@127.0.0.1:${await portOf(socks)}` };
    const { call } = await spawnServer(simulator, { env });
    expect((await call("fabric_search", { resource: "metros" })).rows.flat()).toContain("DC");
    expect(new Set(passwords)).toEqual(new Set([PASSWORD]));
  });

  test("serve trusts the setting's certificates for a client's metadata, and still refuses a private address", async () => {
    const { simulator, account, network, port } = await company();
    const [realFetch, clientId] = [fetch, `https://127.0.0.1:${port}/client.json`];
    const causes: string[] = [];
    vi.stubGlobal("fetch", (url: any, init: any) =>
      realFetch(url, init).catch((error) => {
        causes.push(error.cause.message);
        throw error;
      }),
    );
    onTestFinished(() => void vi.unstubAllGlobals());
    for (const NODE_EXTRA_CA_CERTS of ["", network.NODE_EXTRA_CA_CERTS]) {
      const { url } = await serve(simulator, {
        EQUINIX_API_ENDPOINT: account.EQUINIX_API_ENDPOINT!,
        NODE_EXTRA_CA_CERTS,
      });
      expect((await new Visitor(url).visit(authorizationRequest(url, clientId).address)).status).toBe(400);
    }
    expect([...new Set(causes)]).toEqual([
      expect.stringMatching(/self.signed/),
      expect.stringContaining("special-use"),
    ]);
    expect(simulator.requests).toEqual([]);
  });

  test("serve signs a person in through it", async () => {
    const { simulator, account, network, tunnels } = await company();
    const { url } = await serve(simulator, { EQUINIX_API_ENDPOINT: account.EQUINIX_API_ENDPOINT!, ...network });
    expect((await signIn(url, simulator.accounts.admin)).token).toBeTruthy();
    expect(tunnels).toContain(true);
  });

  test("doctor fails an entry that works only with the shell's certificates, until install carries them over", async () => {
    const { account, network, tunnels, HOME } = await company();
    await runCli(["install", "cursor"], { HOME, ...account });
    const shell = { HOME, ...account, ...network };
    expect(await runCli(["doctor"], shell)).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(
        /FAIL +Cursor: its entry starts, but cannot read.*\n.*NODE_EXTRA_CA_CERTS.*install cursor/,
      ),
    });
    expect(tunnels).toEqual([]);

    const installed = await runCli(["install", "cursor"], shell);
    expect(installed.stdout).toContain("Added this shell's HTTPS_PROXY, NODE_EXTRA_CA_CERTS");
    const checked = await runCli(["doctor"], { HOME });
    expect(checked).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(
        /Proxy: http:\/\/127[\d.:]+, with a password.*Cursor: its entry starts and reads from Fabric/s,
      ),
    });
    expect(new Set(tunnels)).toEqual(new Set([true]));
    expect(JSON.stringify([installed, checked]) + readFileSync(join(HOME, ".cursor/mcp.json"))).not.toContain(
      "hunter2",
    );
  });

  test("doctor says that the proxy refused the password, without printing it", async () => {
    const { account, network } = await company();
    const result = await runCli(["doctor"], {
      ...account,
      ...network,
      https_proxy: network.https_proxy.replace("#", "#x"),
    });
    expect(result).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/FAIL +Reachability.*407.*\n.*HTTPS_PROXY/),
    });
    expect(JSON.stringify(result)).not.toContain("hunter2");
  });

  test("doctor --url takes the way from an env file, and names a 407", async () => {
    const { account, network, HOME } = await company();
    const file = join(HOME, "network.env");
    writeFileSync(file, `HTTPS_PROXY=${network.https_proxy}\nNODE_EXTRA_CA_CERTS=${network.NODE_EXTRA_CA_CERTS}\n`);
    const doctor = (env = {}) => runCli(["doctor", "--url", account.EQUINIX_API_ENDPOINT!, "--env-file", file], env);
    expect((await doctor()).stdout).toContain("Endpoint:");
    const { stdout } = await doctor({ HTTPS_PROXY: network.https_proxy.replace("#", "#x") });
    expect(stdout).toMatch(/Reachability: .*Proxy response \(407\)/);
    expect(stdout).not.toContain("hunter2");
  });

  test("a named env file is left alone, and the entry takes what holds no password", async () => {
    const { network, HOME } = await company();
    const file = join(HOME, "mine.env");
    writeFileSync(file, "");
    const shell = { HOME, ...network, NODE_OPTIONS: "--no-warnings --use-openssl-ca" };
    const { stdout } = await runCli(["install", "cursor", "--env-file", file], shell);
    expect(stdout).toContain("differs from this shell in HTTPS_PROXY.");
    expect(readFileSync(file, "utf8")).toBe("");
    expect(JSON.parse(readFileSync(join(HOME, ".cursor/mcp.json"), "utf8")).mcpServers["equinix-fabric"].env).toEqual({
      NODE_EXTRA_CA_CERTS: network.NODE_EXTRA_CA_CERTS,
      NODE_OPTIONS: "--use-openssl-ca",
    });
  });
});
