import { expect, onTestFinished, test } from "vitest";
import { Account, Endpoint } from "../../src/fabric/client/account.ts";
import { skipAhead } from "../support/clock.ts";
import { simulate } from "../support/harness.ts";

/** An account whose token is due for renewal, and has five minutes left. */
async function withAgeingToken() {
  const simulator = await simulate({ connections: 0 });
  const endpoint = new Endpoint(simulator.url, 30_000);
  onTestFinished(() => endpoint.close());
  const account = new Account(endpoint, simulator.accounts.admin, 8);
  const read = () => account.reader.read({ operation: "getPorts" });
  await read();
  skipAhead(3_300_000);
  const tokenRequests = () => simulator.requests.filter(({ operation }) => operation === "token").length;
  return { simulator, account, read, tokenRequests };
}

test.each([503, 429, 404])("a token is still used when its early renewal meets a %i", async (status) => {
  const { simulator, read, tokenRequests } = await withAgeingToken();
  simulator.inject({ operation: "token", status });
  await read();
  await read();
  expect(tokenRequests()).toBe(2);
  skipAhead(61_000);
  await read();
  expect(tokenRequests()).toBe(3);
});

test("a token that could not be renewed is not used past its end", async () => {
  const { simulator, account, read } = await withAgeingToken();
  simulator.inject({ operation: "token", status: 503, times: Number.POSITIVE_INFINITY });
  await read();
  skipAhead(301_000);
  await expect(account.userName()).rejects.toMatchObject({ code: "fabric_unavailable" });
});

test("a token is given up when its renewal shows that the credentials are revoked", async () => {
  const { simulator, read, tokenRequests } = await withAgeingToken();
  simulator.inject({ operation: "token", status: 400, body: { error_message: "Revoked" } });
  await expect(read()).rejects.toMatchObject({ code: "credentials_refused" });
  await expect(read()).rejects.toMatchObject({ code: "credentials_refused" });
  expect(tokenRequests()).toBe(2);
});
