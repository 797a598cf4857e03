import { describe, expect, test } from "vitest";
import { NETWORK } from "../../support/broker.ts";
import { ACCEPT, ERAS, simulate } from "../../support/harness.ts";
import { postMessage, STORES, serve, serveReplicas, storeEnvironment } from "../../support/remote.ts";

const level = "fabricManager";
const never = () => new Promise(() => {});

describe.for(STORES)("two replicas on $store", ({ store, skip }) => {
  const it = test.skipIf(skip);
  async function start(env = {}) {
    const simulator = await simulate();
    const given = { ...(await storeEnvironment(store)), EQUINIX_MCP_TOOLSETS: "default,mutate", ...env };
    return { simulator, ...(await serveReplicas(simulator, given, serve)) };
  }

  it.each(ERAS)("every answer to the form has its status (%s)", async (era) => {
    const { simulator, connect } = await start();
    const outcomeOf = async (onForm?: () => unknown) => {
      const { executed, human_confirmation } = await (await connect("admin", { era, level, onForm })).change(NETWORK);
      return [human_confirmation.status, executed];
    };
    expect(await outcomeOf(() => ({ action: "decline" }))).toEqual(["declined", false]);
    expect(await outcomeOf(() => ({ action: "cancel" }))).toEqual(["cancelled", false]);
    expect(await outcomeOf(() => ({ action: "accept", content: { confirm: false } }))).toEqual(["declined", false]);
    expect(await outcomeOf(undefined)).toEqual(["unsupported_by_client", false]);
    expect(simulator.writes()).toEqual([]);
    expect(await outcomeOf(() => ACCEPT)).toEqual(["accepted", true]);
    expect(simulator.writes()).toHaveLength(1);
  });

  it("a 2025-era form that fails or is not answered sends nothing", async () => {
    const [patient, hasty] = [await start(), await start({ EQUINIX_MCP_ELICIT_TIMEOUT_MS: "100" })];
    const broken = await patient.connect("admin", { level, onForm: () => Promise.reject(new Error("No display")) });
    expect((await broken.change(NETWORK)).human_confirmation.status).toBe("failed");
    const silent = await hasty.connect("admin", { level, onForm: never });
    expect((await silent.change(NETWORK)).human_confirmation.status).toBe("timed_out");
    expect([...patient.simulator.writes(), ...hasty.simulator.writes()]).toEqual([]);
  });

  it.each(ERAS)("a grant revoked while the form is open executes nothing (%s)", async (era) => {
    const { simulator, connect } = await start({ EQUINIX_MCP_ELICIT_TIMEOUT_MS: "2000" });
    const mcp = await connect("admin", {
      era,
      level,
      async onForm() {
        const page = await mcp.visitor.visit("/account/consents");
        await mcp.visitor.submit(page, { grant: /name="grant" value="([^"]+)"/.exec(page.text)![1]! });
        return ACCEPT;
      },
    });
    expect((await mcp.change(NETWORK).catch(() => ({ executed: false }))).executed).toBe(false);
    expect([mcp.forms.length, simulator.writes().length]).toEqual([1, 0]);
  });

  describe("a 2025-era question, message by message", () => {
    /** Opens the form on the first replica. Everything else goes to the second. */
    async function asked() {
      const { simulator, replicas, connect, signIn } = await start();
      const [asking, other] = replicas.map(({ direct }) => direct) as [string, string];
      const { token, propose } = await connect("admin", { level });
      async function newSession(bearer = token) {
        const params = {
          protocolVersion: "2025-06-18",
          capabilities: { elicitation: {} },
          clientInfo: { name: "raw", version: "1" },
        };
        return (await postMessage(other, bearer, { id: 0, method: "initialize", params })).headers.get(
          "mcp-session-id",
        )!;
      }
      const session = await newSession();
      const send = (message: object, id = session, bearer = token, to = other) =>
        postMessage(to, bearer, message, { "mcp-session-id": id });
      const confirming = async (id: number, sessionId = session) => {
        const params = {
          name: "fabric_confirm_change",
          arguments: { confirm_token: (await propose(NETWORK)).confirm_token },
        };
        const events = eventsOf(await send({ id, method: "tools/call", params }, sessionId, token, asking));
        return async () => (await events.next()).value;
      };
      const next = await confirming(1);
      const question = await next();
      expect(question.method).toBe("elicitation/create");
      const status = async (read = next) => (await read()).result.structuredContent.human_confirmation.status;
      return { simulator, signIn, session, newSession, send, confirming, question, status };
    }

    it("is answered only by the grant and session that was asked", async () => {
      const { simulator, signIn, session, newSession, send, question, status } = await asked();
      const accept = { id: question.id, result: ACCEPT };
      const cancel = { method: "notifications/cancelled", params: { requestId: 1 } };
      for (const message of [accept, cancel]) {
        await send(message, await newSession());
        await send(message, "");
        await send(message, session, (await signIn("admin", { level })).token);
        await send(message, session, (await signIn("other", { level })).token);
      }
      await send({ id: question.id, result: { action: "decline" } });
      await send(accept);
      expect(await status()).toBe("declined");
      expect(simulator.writes()).toEqual([]);
    });

    it("is withdrawn by a cancellation at another replica, whatever is answered after", async () => {
      const { simulator, send, question, status } = await asked();
      await send({ method: "notifications/cancelled", params: { requestId: 1 } });
      await send({ id: question.id, result: ACCEPT });
      expect(await status()).toBe("call_cancelled");
      expect(simulator.writes()).toEqual([]);
    });

    it("is not put at all in a session that was made up, or is someone else's", async () => {
      const { simulator, signIn, newSession, confirming, send, question, status } = await asked();
      const sessions = ["made-up", await newSession((await signIn("other")).token)];
      for (const session of sessions) expect(await status(await confirming(2, session))).toBe("unsupported_by_client");
      await send({ id: question.id, result: ACCEPT });
      expect([await status(), simulator.writes().length]).toEqual(["accepted", 1]);
    });
  });
});

async function* eventsOf(response: Response): AsyncGenerator<any> {
  let pending = "";
  for await (const text of response.body!.pipeThrough(new TextDecoderStream())) {
    const lines = (pending + text).split("\n");
    pending = lines.pop()!;
    for (const line of lines) if (line.startsWith("data: {")) yield JSON.parse(line.slice(6));
  }
}
