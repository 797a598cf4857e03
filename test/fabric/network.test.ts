import { once } from "node:events";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Account, Endpoint } from "../../src/fabric/client/account.ts";
import { Writer } from "../../src/fabric/client/writer.ts";
import { httpServer, OPENSSL, proxyServer, tlsServer } from "../support/network.ts";

const PORTS = { operation: "getPorts" } as const;
const CREATE = { operation: "createConnection", body: {} } as const;
const answerEmpty = (_: any, response: any) => response.end("{}");
const secure = (url: string) => url.replace("http:", "https:");

function accountAt(url: string, network?: any, timeoutMs = 30_000) {
  const endpoint = new Endpoint(url, timeoutMs, network);
  onTestFinished(() => endpoint.close());
  return new Account(endpoint, { token: "t" }, 8);
}

const write = (account: Account) => new Writer(account).send(CREATE, Date.now() + 30_000) as Promise<any>;

async function expectNothingLeft(account: Account, cause: string, advice: string) {
  const { kind, failure } = await write(account);
  expect([kind, failure.code]).toEqual(["rejected", "fabric_unreachable"]);
  expect(failure.message).toContain("was not sent");
  expect(failure.message).toContain(cause);
  expect(failure.next).toContain(advice);
  expect(`${failure.message} ${failure.next}`).not.toMatch(/UND_ERR|ERR_|proxy-password/);
}

describe("a write that fails before it starts is known not to have left", () => {
  test.each([
    [407, "user name and password", "HTTPS_PROXY"],
    [403, "the proxy refused", "NO_PROXY"],
    [502, "the proxy could not connect", "Try again"],
  ])("a proxy answers %i", async (status, cause, advice) => {
    const proxy = await proxyServer(() => status);
    await expectNothingLeft(accountAt(secure(await httpServer(answerEmpty)), { proxy: proxy.url }), cause, advice);
  });

  test("a proxy hangs up", async () => {
    const proxy = await proxyServer((socket) => new Promise(() => socket.destroy()));
    const account = accountAt(secure(await httpServer(answerEmpty)), { proxy: proxy.url });
    await expectNothingLeft(account, "the proxy closed", "HTTPS_PROXY");
  });

  test("the server does not speak TLS", async () => {
    await expectNothingLeft(accountAt(secure(await httpServer(answerEmpty))), "TLS handshake", "http://");
  });

  test.skipIf(!OPENSSL)("the certificate is not trusted, or is for another name", async () => {
    await expectNothingLeft(accountAt((await tlsServer(answerEmpty)).url), "not signed by", "NODE_EXTRA_CA_CERTS");
    const { url, certificate } = await tlsServer(answerEmpty, "DNS:other.example");
    await expectNothingLeft(accountAt(url, { extraCertificates: certificate }), "another host name", "HTTPS_PROXY");
  });

  test.skipIf(!OPENSSL)(
    "a tunnel opens after the write has timed out, and still carries nothing",
    async () => {
      const received = vi.fn(answerEmpty);
      const { url, certificate } = await tlsServer(received);
      let open: any;
      const opened = new Promise<number>((resolve) => {
        open = resolve;
      });
      const proxy = await proxyServer(() => opened);
      const account = accountAt(url, { proxy: proxy.url, extraCertificates: certificate }, 200);
      await expectNothingLeft(account, "timed out", "HTTPS_PROXY");
      await vi.waitUntil(() => proxy.tunnels.length);
      open(200);
      await once(proxy.tunnels[0], "close");
      expect(proxy.tunnels[0].bytesRead).toBeGreaterThan(300);
      expect(received).not.toHaveBeenCalled();
    },
    15_000,
  );
});

test.each([
  ["is cut", (request: any) => request.socket.destroy()],
  ["is never answered", () => {}],
])("a write that started and %s has an unknown outcome", async (_, handler) => {
  expect((await write(accountAt(await httpServer(handler), {}, 1000))).kind).toBe("unknown");
});

test("a read offers a refused password to the proxy once, and retries a proxy's passing fault", async () => {
  for (const [status, attempts] of [
    [407, 1],
    [503, 4],
  ]) {
    const proxy = await proxyServer(() => status);
    const { reader } = accountAt(secure(await httpServer(answerEmpty)), { proxy: proxy.url });
    await expect(reader.read(PORTS)).rejects.toThrow(`HTTP ${status}`);
    expect(proxy.tunnels).toHaveLength(attempts);
  }
});

test.skipIf(!OPENSSL)("the route and the trusted certificates are those given, not the environment's", async () => {
  const { url, certificate: extraCertificates } = await tlsServer(answerEmpty);
  const [given, ambient] = [await proxyServer(() => 200), await proxyServer(() => 403)];
  vi.stubEnv("https_proxy", ambient.url).stubEnv("http_proxy", ambient.url).stubEnv("no_proxy", "*");
  onTestFinished(() => void vi.unstubAllEnvs());
  const tunnelsAfterRead = async (target: string, network: any) => {
    expect(await accountAt(target, { extraCertificates, ...network }).reader.read(PORTS)).toEqual({});
    return given.tunnels.length;
  };
  expect(await tunnelsAfterRead(url, {})).toBe(0);
  expect(await tunnelsAfterRead(url, { proxy: given.url, noProxy: "127.0.0.1" })).toBe(0);
  expect(await tunnelsAfterRead(await httpServer(answerEmpty), { proxy: given.url })).toBe(0);
  expect(await tunnelsAfterRead(url, { proxy: given.url })).toBe(1);
  expect(ambient.tunnels).toEqual([]);
});

test("a reply that trickles ends at the request's timeout", async () => {
  const url = await httpServer((_: any, response: any) => {
    const dripping = setInterval(() => response.write(" "), 10);
    response.on("close", () => clearInterval(dripping));
  });
  await expect(accountAt(url, {}, 500).reader.read(PORTS)).rejects.toThrow("did not answer getPorts (timed out)");
});
