import { onTestFinished } from "vitest";
import { type AccountName, type SimulatorOptions, startSimulator } from "../../src/simulator/index.ts";

export const EMAILS = [{ type: "ALL", emails: ["noc@example.com"] }];

export const where = (property: string, operator: string, ...values: string[]) => ({ property, operator, values });

export const onPort = (uuid: string, vlanTag: number) => ({
  accessPoint: { type: "COLO", port: { uuid }, linkProtocol: { type: "DOT1Q", vlanTag } },
});

export const toProfile = (uuid: string, fields = {}) => ({
  accessPoint: { type: "SP", profile: { uuid }, location: { metroCode: "DC" }, ...fields },
});

/** A simulator that closes with the test, and a plain HTTP client for it. */
export async function start(options: SimulatorOptions = {}) {
  const sim = await startSimulator({ settleMs: 0, ...options });
  onTestFinished(() => sim.close());

  const clientFor = (account: AccountName) => {
    const token = sim.issueToken(account);
    return async (method: string, path: string, body?: unknown, headers = {}) => {
      const response = await fetch(sim.url + (path.startsWith("/") ? path : `/fabric/v4/${path}`), {
        method,
        body: JSON.stringify(body),
        headers: {
          authorization: `Bearer ${token}`,
          "content-type": method === "PATCH" ? "application/json-patch+json" : "application/json",
          ...headers,
        },
      });
      const text = await response.text();
      const isJson = text && response.headers.get("content-type") === "application/json";
      return {
        status: response.status,
        headers: response.headers,
        text,
        body: (isJson ? JSON.parse(text) : text) as any,
      };
    };
  };
  const call = clientFor("admin");
  const order = (fields = {}) => ({
    type: "EVPL_VC",
    name: "dc-port-to-aws",
    bandwidth: 500,
    notifications: EMAILS,
    aSide: onPort("c1e3a8f0-0000-0000-0000-000000000000", 1000),
    zSide: toProfile("69ee618d-0000-0000-0000-000000000000"),
    ...fields,
  });
  const get = async (path: string) => (await call("GET", path)).body;
  const search = (path: string, ...and: unknown[]) =>
    call("POST", `${path}/search`, { filter: { and }, pagination: { limit: 100 } });
  return { sim, ids: sim.ids, call, clientFor, order, get, search };
}

/** What a refusal says, as one line to match on. */
export const refusal = ({ status, body }: { status: number; body: any }) =>
  `${status} ${body[0]?.errorCode} ${body[0]?.additionalInfo[0].property} ${body[0]?.errorMessage}`;
