import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { scratchDir } from "./harness.ts";

export const OPENSSL = spawnSync("openssl", ["version"]).status === 0;

async function listen(server: any): Promise<string> {
  const sockets = new Set<any>();
  server.on("connection", (socket: any) => sockets.add(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return `127.0.0.1:${server.address().port}`;
}

export async function httpServer(handler: any): Promise<string> {
  return `http://${await listen(createServer(handler))}`;
}

/** An https server whose self-signed certificate is for `name`. */
export async function tlsServer(handler: any, name = "IP:127.0.0.1") {
  const directory = scratchDir();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test";
  execFileSync("openssl", [...request.split(" "), "-addext", `subjectAltName=${name}`], {
    cwd: directory,
    stdio: "pipe",
  });
  const [key, cert] = ["key", "cert"].map((file) => readFileSync(join(directory, file), "utf8"));
  return { url: `https://${await listen(createTlsServer({ key, cert }, handler))}`, certificate: cert };
}

/** A proxy that answers each CONNECT with the status that `answer` gives, and tunnels to loopback on a 200. */
export async function proxyServer(answer: (socket: any) => number | Promise<number>) {
  const tunnels: any[] = [];
  const server = createServer().on("connect", async (request, socket) => {
    tunnels.push(socket);
    const status = await answer(socket);
    if (status !== 200) return void socket.end(`HTTP/1.1 ${status} Refused\r\n\r\n`);
    const onward = connect(Number(request.url?.split(":")[1]), "127.0.0.1").on("error", () => socket.destroy());
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(onward).pipe(socket);
  });
  return { url: `http://user:proxy-password@${await listen(server)}`, tunnels };
}
