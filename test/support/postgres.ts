import { randomBytes } from "node:crypto";
import { connect, createServer, type Socket } from "node:net";
import pg from "pg";
import { onTestFinished } from "vitest";
import { listenOnLoopback } from "./remote-core.ts";

/** A URL whose user may create databases. Suites that need PostgreSQL skip without it. */
export const POSTGRES = process.env.TEST_DATABASE_URL;

async function administer(statement: string) {
  const client = new pg.Client(POSTGRES);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** An empty database that is dropped when the test ends. */
export async function scratchDatabase(): Promise<string> {
  const name = `fabric_test_${randomBytes(6).toString("hex")}`;
  await administer(`create database ${name}`);
  onTestFinished(() => administer(`drop database ${name} with (force)`));
  return Object.assign(new URL(POSTGRES!), { pathname: name }).href;
}

/** The same database, through a link that the test can cut. */
export async function breakableLink(databaseUrl: string) {
  const { hostname, port } = new URL(databaseUrl);
  const sockets = new Set<Socket>();
  let isCut = false;
  const server = createServer((near) => {
    if (isCut) return void near.destroy();
    const far = connect(Number(port || 5432), hostname);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      sockets.add(from);
      from.on("error", () => {}).on("close", () => to.destroy());
      from.pipe(to);
    }
  });
  const link = {
    url: Object.assign(new URL(databaseUrl), { host: `127.0.0.1:${await listenOnLoopback(server)}` }).href,
    cut() {
      isCut = true;
      for (const socket of sockets) socket.destroy();
    },
    /** The open connections go quiet for good, as when a database fails over. New ones work. */
    silence() {
      for (const socket of sockets) socket.unpipe().resume();
    },
    mend() {
      isCut = false;
    },
  };
  onTestFinished(() => {
    link.cut();
    server.close();
  });
  return link;
}
