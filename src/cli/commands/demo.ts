import { createInterface } from "node:readline/promises";
import { styleText } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { connectionCreate } from "../../resources/connections/create.ts";
import { Failure } from "../../util/failure.ts";
import { at, isRecord, type JsonRecord, listAt, textAt } from "../../util/json.ts";
import { PRODUCT } from "../../util/product.ts";
import { alignedLines } from "../aligned-lines.ts";
import { parseFlags } from "../invocation.ts";
import { say } from "../output.ts";

const EXAMPLE = { change_type: connectionCreate.name, spec: connectionCreate.example };
const [FAULTY, DRAINED] = ["warehouse-pri", "ny-router-1"];
const WHILE_A_PERSON_READS_MS = 600_000;
const interactive = Boolean(process.stdin.isTTY && process.stdout.isTTY);

const heading = (text: string) => say("", interactive ? styleText("bold", text) : text);
const indented = (text: string, margin = "  ") => say(text.replace(/^/gm, margin));

/** Prints a result's `columns` and `rows`. */
function printTable(result: unknown): void {
  const rows = [listAt(result, "columns"), ...listAt(result, "rows")].map((row) =>
    listAt(row).map((cell) => String(cell ?? "-")),
  );
  indented(alignedLines(rows).join("\n"));
}

/** Anything but a yes is a no, the end of input included. */
async function askYesNo(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question(`${question} [y/N] `).catch(() => "");
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

async function call(client: Client, name: string, input: JsonRecord): Promise<unknown> {
  indented(`${name} ${JSON.stringify(input)}`, "  > ");
  const { structuredContent, isError } = await client.callTool(
    { name, arguments: input },
    { timeout: WHILE_A_PERSON_READS_MS },
  );
  if (isError) throw new Failure("tour_failed", `${name} failed: ${textAt(structuredContent, "message")}`);
  return structuredContent;
}

async function lookAround(client: Client): Promise<void> {
  heading('"How many connections do I have, by metro?"');
  printTable(await call(client, "fabric_search", { resource: "connections", group_by: ["a_metro"] }));
  heading('"Which ports are in DC?"');
  const fields = ["name", "status", "bandwidth_mbps"];
  printTable(await call(client, "fabric_search", { resource: "ports", metro: "DC", fields, limit: 5 }));
}

async function confirm(client: Client, proposal: unknown): Promise<void> {
  const outcome = await call(client, "fabric_confirm_change", { confirm_token: textAt(proposal, "confirm_token") });
  indented(`${textAt(outcome, "human_confirmation", "status")}: ${textAt(outcome, "note")}`);
}

async function findAndFix(client: Client): Promise<void> {
  heading(`"Why is ${FAULTY} slow?"`);
  const findings = listAt(await call(client, "fabric_check_capacity", { resource: FAULTY }), "findings");
  for (const finding of findings)
    indented(`${textAt(finding, "severity")}, ${textAt(finding, "kind")}: ${textAt(finding, "next_step")}`);
  const fix = findings.map((finding) => at(finding, "propose")).find(isRecord);
  if (!fix) throw new Failure("tour_failed", `No finding about ${FAULTY} proposes a fix.`);

  heading('"Fix it."');
  const proposal = await call(client, "fabric_propose_change", fix);
  indented(`The risk to the network is ${textAt(proposal, "risk")}. Nothing has changed yet.`);
  await confirm(client, proposal);
}

async function drain(client: Client): Promise<void> {
  heading(`"Move traffic off ${DRAINED} for tonight's maintenance."`);
  const change = { change_type: "traffic_drain", spec: { resource: DRAINED } };
  const proposal = await call(client, "fabric_propose_change", change);
  indented(`${textAt(proposal, "summary")}. The risk to the network is ${textAt(proposal, "risk")}.`);
  await confirm(client, proposal);
}

async function order(client: Client): Promise<void> {
  heading('"Connect dc-port-1 to the cloud at 500 Mbps."');
  const proposal = await call(client, "fabric_propose_change", EXAMPLE);
  const price = at(proposal, "price_context");
  indented(
    `Fabric's dry run passed, at ${textAt(price, "monthly_recurring")} ${textAt(price, "currency")} a month. Nothing has changed yet.`,
  );

  await confirm(client, proposal);
  const fields = ["uuid", "name", "status", "bandwidth_mbps"];
  const name = textAt(EXAMPLE.spec, "name");
  const found = await call(client, "fabric_search", { resource: "connections", name, fields });
  if (listAt(found, "rows").length) printTable(found);
  else indented("There is no such connection.");
}

/** Plays the assistant and its host against this same program, started with --demo. */
export async function run(args: string[]): Promise<void> {
  parseFlags(args, {});
  say("A real MCP client is driving the real server on a simulated Fabric account. Nothing here reaches Equinix.");
  const scripted = interactive ? [] : [true, true, false, true];
  if (!interactive)
    say(
      "There is no terminal to ask, so this run plays the answers: it accepts a fix and a drain, then declines an order before it accepts one.",
    );

  const client = new Client({ ...PRODUCT, name: "tour" }, { capabilities: { elicitation: { form: {} } } });
  client.setRequestHandler("elicitation/create", async ({ params }) => {
    say();
    indented(params.message, "  | ");
    const yes = interactive ? await askYesNo("\n  Approve?") : scripted.shift();
    if (!interactive) say(`\n  Approve? [y/N] ${yes ? "y" : "n"} (played)`);
    return yes ? { action: "accept", content: { confirm: true } } : { action: "decline" };
  });
  const server = {
    command: process.execPath,
    args: [process.argv[1] ?? "", "--demo"],
    env: { EQUINIX_MCP_LOG_LEVEL: "warn" },
  };
  await client.connect(new StdioClientTransport(server));
  try {
    await lookAround(client);
    await findAndFix(client);
    await drain(client);
    do await order(client);
    while (scripted.length);
  } finally {
    await client.close();
  }
  say("\nTo try it with your own assistant: equinix-fabric-mcp install <client> --demo");
}
