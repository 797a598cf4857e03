import { randomBytes } from "node:crypto";
import pg from "pg";

/** Runs `work` with the settings of an empty database on this server, which is dropped afterwards. */
export async function withDatabase<Value>(url: string, work: (env: Record<string, string>) => Promise<Value>) {
  const name = `fabric_bench_${randomBytes(6).toString("hex")}`;
  const client = new pg.Client(url);
  await client.connect();
  await client.query(`create database ${name}`);
  try {
    return await work({
      EQUINIX_MCP_DATABASE_URL: Object.assign(new URL(url), { pathname: name }).href,
      EQUINIX_MCP_SECRET: randomBytes(32).toString("hex"),
    });
  } finally {
    await client.query(`drop database ${name} with (force)`).finally(() => client.end());
  }
}
