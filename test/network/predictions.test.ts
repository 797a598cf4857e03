// Random changes and plans on random estates. The simulator carries each one out and works out the routes with its own
// code, and what it then finds must be what was predicted. IMPACT_CASES and IMPACT_SEED set a longer run.
import { expect, onTestFinished, test } from "vitest";
import { lostPrefixes, RANDOM_PREFIXES, startRandomSimulator } from "../../src/simulator/index.ts";
import { Random } from "../../src/simulator/state/random.ts";
import { brokerOptions, withBroker } from "../support/broker.ts";
import { ACCEPT, connect } from "../support/harness.ts";
import { bgpOf, bgpUpdate, planOf } from "./support.ts";

const CASES = Number(process.env.IMPACT_CASES ?? 40);
const FIRST_SEED = Number(process.env.IMPACT_SEED ?? 1);
// These hold a router over its limit, or a neighbour that has changed since its snapshot, which few seeds do.
const RARE_SEEDS = process.env.IMPACT_CASES ? [] : [413, 790, 814, 1323, 1949, 10_455, 10_880, 21_621];
const SEEDS = [...Array.from({ length: CASES }, (_, index) => FIRST_SEED + index), ...RARE_SEEDS];

/** Makers of a change that the estate may well take. Each gives nothing if the estate has nothing to act on. */
function changeMakers(estate, generated, dice: Random, legs: string[]) {
  const pick = (items: readonly any[]) => (items.length ? dice.choose(items) : undefined);
  const sessionsOn = (leg: string) => [4, 6].filter((family) => bgpOf(estate, leg)[`bgpIpv${family}`]);
  const isEnabled = (leg: string, family: number) => bgpOf(estate, leg)[`bgpIpv${family}`].enabled;
  const policies = (kind: string) => {
    const collection = kind === "filter" ? "routeFilter" : "routeAggregation";
    const field = `route_${kind}_uuid`;
    const attachedTo = (leg: string) =>
      estate.under(`${collection}Attachments`, leg).filter((row) => row.attachmentStatus !== "DETACHED");
    const ruleFor = (policy: string) => {
      const isV6 = estate.get(`${collection}s`, policy).type.includes("IPv6");
      const prefix = pick(RANDOM_PREFIXES.filter((each) => each.includes(":") === isV6));
      return { [field]: policy, prefix, ...(kind === "filter" && { prefix_match: pick(["exact", "orlonger"]) }) };
    };
    const inUse = () => pick(attachedTo(pick(legs)))?.uuid ?? pick(generated[`${collection}s`]);
    return [
      () => {
        const direction = kind === "filter" ? pick(["INBOUND", "OUTBOUND"]) : undefined;
        return [
          `route_${kind}_attach`,
          { connection_uuid: pick(legs), [field]: pick(generated[`${collection}s`]), direction },
        ];
      },
      () => {
        const leg = pick(legs);
        const attached = pick(attachedTo(leg));
        return attached && [`route_${kind}_detach`, { connection_uuid: leg, [field]: attached.uuid }];
      },
      () => [`route_${kind}_rule_create`, ruleFor(inUse())],
      () => {
        const policy = inUse();
        return [
          `route_${kind}_rule_update`,
          { ...ruleFor(policy), uuid: pick(estate.under(`${collection}Rules`, policy)).uuid },
        ];
      },
    ];
  };
  const bgp = (fields: (leg: string) => any) => () => {
    const leg = pick(legs);
    return ["routing_protocol_update", bgpUpdate(estate, leg, fields(leg)).spec];
  };
  const toggle = bgp((leg) => {
    const family = pick(sessionsOn(leg));
    return { [`ipv${family}`]: { enabled: !isEnabled(leg, family) } };
  });
  const shut = bgp((leg) => Object.fromEntries(sessionsOn(leg).map((family) => [`ipv${family}`, { enabled: false }])));
  const router = () => estate.get("connections", pick(legs)).aSide.accessPoint.router.uuid;
  return [
    toggle,
    toggle,
    shut,
    shut,
    ...policies("filter"),
    ...policies("filter"),
    ...policies("aggregation"),
    () => ["router_update", { uuid: router(), package: pick(["BASIC", "STANDARD", "ADVANCED"]) }],
    () => ["connection_update", { uuid: pick(legs), bandwidth_mbps: pick([50, 200, 500, 1000]) }],
  ];
}

/** What was lost between two moments, as `service way` with the prefixes. With `ever`, only what worked then too. */
function lossesBetween(before, after, ever = before): Map<string, string[]> {
  const losses = new Map<string, string[]>();
  for (const [group, was] of Object.entries<any>(before.services)) {
    const [now, first] = [after.services[group], ever.services[group]];
    const name = was.legs.map((uuid) => before.legs[uuid].name).sort()[0];
    if (was.workingLegs.length && first.workingLegs.length && !now.workingLegs.length) losses.set(`${name} down`, []);
    for (const way of ["installed", "reaches"]) {
      const lost = lostPrefixes(was[way], now[way]).filter((prefix) => first[way].includes(prefix));
      if (lost.length) losses.set(`${name} ${way}`, lost);
    }
  }
  return losses;
}

function predictedLosses(impact: any[]): Map<string, string[]> {
  const certain = impact.filter(({ risk, kind }) => risk === "outage" && /service_down|prefixes_lost/.test(kind));
  return new Map(
    certain.map(({ kind, service, message }) => {
      const way = kind === "service_down" ? "down" : message.includes("Your routers") ? "installed" : "reaches";
      return [`${service} ${way}`, message.match(/[\da-f.:]+\/\d+/g) ?? []];
    }),
  );
}

/** The p95 of a connection's busier direction over the last day, in Mbps, as the simulator works it out. */
async function p95Of(simulator, uuid: string): Promise<number> {
  const names = ["rx", "tx"].map((way) => `equinix.fabric.connection.bandwidth_${way}.usage_summary`);
  const and = [
    { property: "/subject", operator: "=", values: [`/fabric/v4/connections/${uuid}`] },
    { property: "/name", operator: "IN", values: names },
    { property: "/interval", operator: "=", values: ["PT0M"] },
  ];
  const reply = await fetch(`${simulator.url}/fabric/v4/metrics/search`, {
    method: "POST",
    headers: { authorization: `Bearer ${simulator.issueToken()}`, "content-type": "application/json" },
    body: JSON.stringify({ filter: { and }, pagination: { limit: 10 } }),
  });
  return Math.max(...((await reply.json()) as any).data.map(({ summary }) => summary.p95)) / 1e6;
}

test(`what is predicted is what happens, in ${SEEDS.length} cases`, { timeout: 60_000 + CASES * 3000 }, async () => {
  const simulator = await startRandomSimulator({ settleMs: 0, logRequests: false });
  onTestFinished(() => simulator.close());
  let answer: any = ACCEPT;
  const mcp = withBroker(await connect(simulator, brokerOptions({ onForm: () => answer })));
  const tally = {
    cases: 0,
    plans: 0,
    failures: 0,
    verdicts: 0,
    outages: 0,
    outagesNamed: 0,
    safe: 0,
    safeCleared: 0,
    overloads: 0,
  };
  const wrong: string[] = [];

  /** `real` is all that was lost, and `felt` the part of it that worked when the prediction was made. */
  function judge(label: string, impact: any[], real: Map<string, string[]>, felt = real, isUnknown = false) {
    const predicted = predictedLosses(impact);
    const overflows = impact.some(({ kind, risk }) => kind === "route_cap" && risk === "outage");
    const isDoubted = isUnknown || overflows || impact.some(({ risk }) => risk === "unknown");
    const missed = [...felt].filter(([key, lost]) => (predicted.get(key)?.length ?? -1) < Math.min(lost.length, 5));
    const invented = [...predicted].filter(
      ([key, named]) => !named.every((each) => real.get(key)?.includes(each)) || !real.has(key),
    );
    const detail = () => JSON.stringify({ real: [...real], impact: impact.map(({ message }) => message) });
    if (missed.length && !isDoubted) wrong.push(`${label} missed ${missed.map(([key]) => key)}: ${detail()}`);
    if (invented.length || (overflows && !real.size))
      wrong.push(`${label} invented ${invented.map(([key]) => key)}: ${detail()}`);
    tally.verdicts++;
    tally[felt.size ? "outages" : "safe"]++;
    if (felt.size && (predicted.size || overflows)) tally.outagesNamed++;
    if (!felt.size && !isDoubted) tally.safeCleared++;
  }

  async function judgeResize(label: string, { uuid, bandwidth_mbps }, impact: any[], before) {
    const share = before.legs[uuid].sessions.includes(4) ? (await p95Of(simulator, uuid)) / bandwidth_mbps : 0;
    const isPredicted = impact.some(({ kind, risk }) => kind === "overloaded" && risk === "outage");
    tally.overloads += Number(isPredicted);
    // The two take their samples at different moments.
    if (isPredicted ? share < 0.97 : share > 1.03) wrong.push(`${label} is ${share} full: ${JSON.stringify(impact)}`);
  }

  async function failSomething(seed: number, generated, dice: Random) {
    const { estate } = simulator;
    const id = dice.choose([
      ...generated.routers,
      ...generated.ports,
      ...generated.services.flatMap(({ legs }) => legs),
    ]);
    const { findings } = await mcp.call("fabric_check_resilience", { if_down: id });
    const impact = findings.flatMap((finding) => finding.impact ?? []);
    judge(`seed ${seed} if_down`, impact, lossesBetween(estate.reachability(), estate.reachability([id])));
    tally.failures++;
  }

  async function changeSomething(seed: number, generated, dice: Random): Promise<boolean> {
    const { estate } = simulator;
    const routed = generated.services.filter((service) => service.routed);
    // Steps on the legs of one service are the ones that add up to an outage.
    const legs = dice.next() < 0.6 ? dice.choose<any>(routed).legs : routed.flatMap((service) => service.legs);
    const makers = changeMakers(estate, generated, dice, legs);
    const changes = Array.from({ length: dice.choose([1, 2, 2, 3]) }, () => dice.choose(makers)())
      .filter(Boolean)
      .map(([change_type, spec]) => ({ change_type, spec }));
    if (changes.length === 0) return false;
    const whole = await mcp.attempt("fabric_propose_change", planOf(...changes));
    if (whole.isError) {
      expect(whole.error, JSON.stringify(whole)).toMatch(/check_failed|no_change|fabric_refused/);
      return false;
    }
    answer = { action: "decline" };
    await mcp.confirm(whole);
    answer = ACCEPT;

    // Each step is then made alone, so that the truth can be read after it. Some people never refresh the tables.
    const refreshes = dice.next() < 0.6;
    const first = estate.reachability();
    for (const [index, change] of changes.entries()) {
      const before = estate.reachability();
      const size = change.spec.bandwidth_mbps;
      const isCut = size && size < estate.get("connections", change.spec.uuid).bandwidth;
      const alone = await mcp.attempt("fabric_propose_change", change);
      if (alone.isError) break;
      const outcome = await mcp.confirm(alone);
      expect(outcome.executed, `seed ${seed} ${JSON.stringify(outcome)}`).toBe(true);
      const after = estate.reachability();
      const label = `seed ${seed} step ${index + 1} of ${JSON.stringify(changes.map((each) => each.change_type))}`;
      judge(`${label} alone`, alone.impact ?? [], lossesBetween(before, after));
      if (isCut) await judgeResize(label, change.spec, alone.impact ?? [], before);
      const impact = whole.impact ?? [];
      const isUnknown = impact.some(({ step, risk }) => risk === "unknown" && step < `s${index + 1}`);
      const own = impact.filter(({ step }) => step === `s${index + 1}`);
      if (index > 0)
        judge(
          `${label} in the plan`,
          own,
          lossesBetween(before, after),
          lossesBetween(before, after, first),
          isUnknown,
        );
      if (refreshes) estate.refreshRoutes();
    }
    tally.plans += Number(changes.length > 1);
    return true;
  }

  for (const seed of SEEDS) {
    const generated = simulator.generate(seed);
    const dice = new Random(seed);
    if (seed % 5 === 0) await failSomething(seed, generated, dice);
    while (!(await changeSomething(seed, generated, dice)));
    tally.cases++;
  }
  if (process.env.IMPACT_CASES) process.stdout.write(`${JSON.stringify(tally)}\n`);
  expect(wrong).toEqual([]);
  // Saying "unknown" to everything would pass the above.
  expect(tally.outages).toBeGreaterThan(tally.verdicts * 0.15);
  expect(tally.safe).toBeGreaterThan(tally.verdicts * 0.3);
  expect(tally.outagesNamed).toBeGreaterThan(tally.outages * 0.8);
  expect(tally.safeCleared).toBeGreaterThan(tally.safe * 0.75);
});
