import { Counter, collectDefaultMetrics, Histogram, Registry } from "prom-client";
import type { CallRecord } from "../../mcp/session.ts";
import { listen, stopListening } from "../../web/listener.ts";

/** Prometheus metrics on a port of their own. No label names a person or a client. */
export async function serveMetrics(port: number, host: string) {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const calls = new Counter({
    name: "fabric_mcp_tool_calls_total",
    help: "Tool calls, by tool and outcome.",
    labelNames: ["tool", "outcome"],
    registers,
  });
  const durations = new Histogram({
    name: "fabric_mcp_tool_call_duration_seconds",
    help: "How long tool calls took, any wait for a person included.",
    labelNames: ["tool"],
    buckets: [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120],
    registers,
  });
  const responses = new Counter({
    name: "fabric_mcp_responses_total",
    help: "Responses of the MCP endpoint, by HTTP status.",
    labelNames: ["status"],
    registers,
  });

  const listening = await listen(port, host);
  listening.server.on("request", async (request, response) => {
    if (request.url !== "/metrics") response.writeHead(404).end();
    else response.setHeader("content-type", registry.contentType).end(await registry.metrics());
  });
  return {
    port: listening.port,
    called({ tool, outcome, duration_ms }: CallRecord) {
      calls.inc({ tool, outcome });
      durations.observe({ tool }, duration_ms / 1000);
    },
    responded: (status: number) => responses.inc({ status }),
    close: () => stopListening(listening.server, 0),
  };
}

export type Metrics = Awaited<ReturnType<typeof serveMetrics>>;
