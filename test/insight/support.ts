import { connect, type ServerOptions, simulate } from "../support/harness.ts";

/** A simulator and a client, with the estate's rows by name. */
export async function insightSetup(simulatorOptions?: Parameters<typeof simulate>[0], options?: ServerOptions) {
  const simulator = await simulate(simulatorOptions);
  const mcp = await connect(simulator, options);
  const row = (name: string): any => {
    const { connections, ports, routers, streams } = simulator.estate;
    const found = [...connections, ...ports, ...routers, ...streams].find(
      (one) => one.name === name && one.state !== "DEPROVISIONED",
    );
    if (!found) throw new Error(`The estate has no ${name}`);
    return found;
  };
  const planted = (...areas: string[]): any[] => simulator.planted.filter(({ area }) => areas.includes(area));
  /** Every answer to a question, following its cursor to the end. */
  async function parts(tool: string, args: any = {}, cursor?: string): Promise<any[]> {
    const part = await mcp.call(tool, { ...args, cursor });
    return part.next_cursor ? [part, ...(await parts(tool, args, part.next_cursor))] : [part];
  }
  return { simulator, ...mcp, row, planted, parts };
}

/** Findings or planted faults as sorted text, so that a mismatch shows which. */
export const keysOf = (findings: any[], renamed: Record<string, string> = {}) =>
  findings.map(({ kind, name, uuid, family }) => [renamed[kind] ?? kind, name, uuid, family].join(" ")).sort();

export const findingOf = (result: any, kind: string, name?: string) =>
  result.findings.find((finding: any) => finding.kind === kind && (!name || finding.name === name));

export const kindsOf = (result: any) => result.findings.map(({ kind }: any) => kind);

export const ALWAYS = Number.POSITIVE_INFINITY;
