import { describe, expect, test } from "vitest";
import { lifetimeInWords } from "../../src/auth/lifetimes.ts";
import { skipAhead } from "../support/clock.ts";
import { simulate } from "../support/harness.ts";
import {
  postForm,
  publishClient,
  register,
  STORES,
  serve,
  serveReplicas,
  statusFor,
  storeEnvironment,
} from "../support/remote.ts";

const [SECOND, HOUR, DAY] = [1000, 3_600_000, 86_400_000];

const refresh = (url: string, client_id: string, { refresh_token }: any, more = {}) =>
  postForm(url, "/oauth/token", { grant_type: "refresh_token", client_id, refresh_token, ...more });

const start = async () => serve(await simulate(), { EQUINIX_MCP_TOOLSETS: "default,operate" });

describe("every client can refresh", () => {
  test.each([
    ["declares no grant types", undefined],
    ["declares only the code grant", ["authorization_code"]],
    ["declares both", ["authorization_code", "refresh_token"]],
  ])("one that %s, self-registered or published", async (_, grant_types) => {
    const { url, signIn } = await start();
    const registered = await register(url, { grant_types });
    expect(registered.grant_types).toEqual(["authorization_code", "refresh_token"]);
    for (const clientId of [registered.client_id, await publishClient({ grant_types })]) {
      const { token, tokens } = await signIn("admin", { clientId });
      skipAhead(2 * HOUR);
      const renewed = await refresh(url, clientId, tokens);
      expect(renewed.refresh_token).not.toBe(tokens.refresh_token);
      expect([await statusFor(url, token), await statusFor(url, renewed.access_token)]).toEqual([401, 200]);
    }
  });

  test.each(["fabricViewer", "fabricViewer fabricOperator fabricManager", "fabricManager offline_access"])(
    "one that repeats the scope %s keeps the level that the person picked",
    async (scope) => {
      const { url, signIn } = await start();
      const { clientId, tokens } = await signIn("admin", { level: "fabricOperator", request: { scope } });
      expect(await refresh(url, clientId, tokens, { scope })).toMatchObject({ status: 200, scope: "fabricOperator" });
    },
  );

  test("but not with another client's token, which ends nothing", async () => {
    const { url, signIn } = await start();
    const [mine, theirs] = [await signIn(), await signIn()];
    expect((await refresh(url, mine.clientId, theirs.tokens)).error).toBe("invalid_grant");
    expect((await refresh(url, theirs.clientId, theirs.tokens)).status).toBe(200);
  });
});

describe("a self-registered client", () => {
  test("must be approved again after 7 days, however busy it is", async () => {
    const { url, signIn } = await start();
    let { clientId, tokens } = await signIn();
    for (const pause of [3 * DAY, 3 * DAY, DAY - HOUR / 2]) {
      skipAhead(pause);
      tokens = await refresh(url, clientId, tokens);
      expect(await statusFor(url, tokens.access_token)).toBe(200);
    }
    skipAhead(HOUR / 2);
    expect(await statusFor(url, tokens.access_token)).toBe(401);
    expect((await refresh(url, clientId, tokens)).error).toBe("invalid_grant");
    expect(await statusFor(url, (await signIn("admin", { clientId })).token)).toBe(200);
  });

  test("gets 7 days from each approval, which does not extend the tokens of an earlier one", async () => {
    const { url, signIn } = await start();
    const { clientId, tokens, visitor } = await signIn();
    skipAhead(5 * DAY);
    const again = await signIn("admin", { clientId, visitor });
    skipAhead(HOUR);
    const later = await refresh(url, clientId, again.tokens);
    skipAhead(HOUR);
    const earlier = await refresh(url, clientId, tokens);
    expect(earlier.status).toBe(200);
    skipAhead(6 * DAY);
    expect((await refresh(url, clientId, earlier)).error).toBe("invalid_grant");
    expect(await statusFor(url, (await refresh(url, clientId, later)).access_token)).toBe(200);
  });

  test("is told apart from a published one in the words for the pages", () => {
    expect(lifetimeInWords("registered")).toMatch(/^7 days/);
    expect(lifetimeInWords("https://host.example.com/client.json")).toMatch(/no call for 30 days, or 90 days/);
  });
});

describe.for(STORES)("a repeated refresh, on two replicas on $store", ({ store, skip }) => {
  const it = test.skipIf(skip);
  async function signedIn() {
    const { url, signIn } = await serveReplicas(await simulate(), await storeEnvironment(store), serve);
    const { clientId, tokens } = await signIn();
    return { url, clientId, first: tokens, renew: (held: unknown) => refresh(url, clientId, held) };
  }

  it("works when sent at once, whichever answer the host keeps", async () => {
    let { url, first: held, renew } = await signedIn();
    for (const kept of [0, 3, 5]) {
      skipAhead(HOUR);
      const answers = await Promise.all(Array.from({ length: 6 }, () => renew(held)));
      for (const { access_token } of answers) expect(await statusFor(url, access_token)).toBe(200);
      held = answers[kept];
    }
  });

  it("works when its answer arrives after that of the next refresh", async () => {
    const { url, first, renew } = await signedIn();
    const [quick, slow] = [await renew(first), await renew(first)];
    await renew(quick);
    skipAhead(HOUR);
    expect(await statusFor(url, (await renew(slow)).access_token)).toBe(200);
  });

  it("ends the grant after 30 seconds, counted from the first use", async () => {
    const { url, first, renew } = await signedIn();
    const second = await renew(first);
    skipAhead(16 * SECOND);
    expect((await renew(first)).status).toBe(200);
    skipAhead(16 * SECOND);
    expect((await renew(first)).error).toBe("invalid_grant");
    expect([await statusFor(url, second.access_token), (await renew(second)).error]).toEqual([401, "invalid_grant"]);
  });

  it("does not let two holders go on side by side", async () => {
    const { url, first, renew } = await signedIn();
    const [host, copy] = [await renew(first), await renew(first)];
    skipAhead(HOUR);
    const renewed = await renew(host);
    skipAhead(60 * SECOND);
    expect((await renew(copy)).error).toBe("invalid_grant");
    expect(await statusFor(url, renewed.access_token)).toBe(401);
  });

  it("does not bring back a grant that was revoked", async () => {
    const { url, clientId, first, renew } = await signedIn();
    const { refresh_token } = await renew(first);
    await postForm(url, "/oauth/revoke", { client_id: clientId, token: refresh_token });
    expect((await renew(first)).error).toBe("invalid_grant");
  });
});
