import { MUTATE, PROVISION } from "../../../change/change-type.ts";
import { checkFailed } from "../../../change/fields.ts";
import { waitOf } from "../../../network/orders.ts";
import { distinct } from "../../../query/resource.ts";
import type { Connection } from "../../../resources/connections/model.ts";
import { isProjectId, PROJECTS } from "../../../resources/projects/search.ts";
import { findProvider } from "../../../resources/service-profiles/providers.ts";
import type { JsonRecord } from "../../../util/json.ts";
import { nameOf } from "../legs.ts";
import { askAll } from "../questions.ts";
import { defineRecipe, type WrittenPlan } from "../recipe.ts";
import { type BuiltLeg, builtLegs, jobNameOf, justOrderedOn, legName, linksToProvider } from "./built-legs.ts";
import { chooseEnds } from "./ends.ts";
import { chooseFarEnds, type FarEnd } from "./far-ends.ts";
import { checkSecondKey, chooseRecipients, orderSteps } from "./orders.ts";
import { findEnd, type Origin, originOf } from "./origin.ts";
import { type CloudLeg, routingSteps } from "./routing.ts";
import { type Draft, legCountOf, routingFieldsIn, SPEC } from "./spec.ts";
import { checkTwins } from "./twins.ts";

/** Each leg with its own end. There are none if a question must be answered first. */
async function chooseLegs(draft: Draft, origin: Origin, links: Connection[], projectId?: string): Promise<CloudLeg[]> {
  const { estate } = draft;
  const name = jobNameOf(draft, origin);
  const built = (await builtLegs(draft, links, origin, name, projectId)) ?? [];
  const builtEnds = await Promise.all(built.map(({ a }) => findEnd(estate, a.uuid ?? "")));
  const fixed = { ...origin, ends: [...builtEnds, ...origin.ends.slice(built.length)] };
  const ends = (await chooseEnds(draft, fixed, built.length, projectId)) ?? [];
  return ends.map((end, index) => ({
    index,
    end,
    name: built[index]?.name ?? legName(draft, name, index),
    built: built[index],
  }));
}

function noteBuiltLegs({ spec, leftOut, remainingWork }: Draft, built: BuiltLeg[], now: number): void {
  for (const leg of built) {
    const exists =
      leg.key === "same"
        ? "It exists already, with this key."
        : "It exists already. No key could be compared, so it may lead to another account or circuit. For a new order, give another name.";
    const hasOtherTerm = spec.term_months !== undefined && spec.term_months !== (leg.termMonths ?? 1);
    const term = hasOtherTerm ? " Its term_months differs, and connection_update changes that." : "";
    leftOut.push({ name: nameOf(leg), reason: exists + term });
  }
  remainingWork.push(...distinct(...built.map((leg) => (leg.providerStatus ? waitOf(leg, now)?.step : undefined))));
}

export const CLOUD_CONNECT = defineRecipe({
  name: "cloud_connect",
  summary: "Order a redundant pair of links to a cloud or any provider, with VLANs, subnets and BGP worked out.",
  askedAs:
    "connect to AWS Direct Connect, Azure ExpressRoute, Google GCP Interconnect, Oracle OCI FastConnect; on-ramp",
  access: [PROVISION, MUTATE],
  spec: SPEC,
  example: { provider: "AWS", bandwidth_mbps: 500, from: "DC", provider_key: "123456789012" },
  notes: [
    "Give what the person said. Whatever else is needed is asked for at once. Never make up a provider_key.",
    "From a metro it prefers routers, and sets up BGP on them. With one end named, it finds a diverse second.",
    "Proposing it again adds only what is missing, such as routing. For a second pair, give another name.",
    "Google picks the peering addresses after the order, and remaining_work says how to add the routing. If the attachments were made with custom addresses, give addresses at once.",
    "If an Oracle circuit already has BGP addresses, give them in addresses.",
  ],
  async write(spec, { estate, now, readRaw }): Promise<WrittenPlan> {
    const { project_id: project } = spec;
    const [provider, origin, projectId] = await Promise.all([
      findProvider(estate, spec.provider),
      originOf(estate, spec.from),
      project &&
        (isProjectId(project) ? project.toLowerCase() : estate.find(PROJECTS, project).then(({ uuid }) => uuid)),
    ]);
    const newDraft = (): Draft => ({
      spec,
      estate,
      readRaw,
      provider,
      decisions: [],
      leftOut: [],
      remainingWork: [],
      questions: [],
    });
    let draft = newDraft();
    const name = jobNameOf(draft, origin);
    const links = await linksToProvider(draft, origin, name);
    let legs = await chooseLegs(draft, origin, links, projectId);
    const unlisted = await justOrderedOn(
      draft,
      legs.map(({ end }) => end),
      now,
    );
    if (unlisted.some(({ uuid }) => !links.some((link) => link.uuid === uuid))) {
      draft = newDraft();
      legs = await chooseLegs(draft, origin, [...links, ...unlisted], projectId);
    }
    const ends = legs.map(({ end }) => end);
    const [unused] = ends.length && ends.every(({ kind }) => kind === "port") ? routingFieldsIn(spec) : [];
    if (unused)
      throw checkFailed(`${unused} does not apply to ports, where BGP runs on your own routers.`, "Leave it out.");

    const built = legs.flatMap((leg) => leg.built ?? []);
    const orderCount = legCountOf(spec) - built.length;
    const others = [...links, ...unlisted].filter(({ uuid }) => !built.some((leg) => leg.uuid === uuid));
    if (orderCount && ends.length) await checkTwins(draft, others, ends);
    const fromMetros = ends.length ? ends.map(({ metro = origin.metro }) => metro) : [origin.metro];
    const farEnds = orderCount ? await chooseFarEnds(draft, fromMetros, built) : new Map<number, FarEnd>();
    await checkSecondKey(draft, farEnds);
    noteBuiltLegs(draft, built, now);
    const acceptance = orderCount && provider.cloud?.acceptance;
    if (acceptance) draft.remainingWork.push(`${acceptance} Equinix bills without waiting for that.`);
    const routing = await routingSteps(draft, legs);
    const emails = orderCount && ends.length ? await chooseRecipients(draft, ends, links) : undefined;
    askAll(draft.questions);

    const common = { notification_emails: emails, project_id: projectId ?? ends[0]?.projectId };
    // Both legs are ordered before any routing, so that a refused session does not leave half a pair.
    const steps = [...(await orderSteps(draft, legs, farEnds, common)), ...routing];
    const size = `${orderCount === 2 ? "2 × " : ""}${spec.bandwidth_mbps} Mbps`;
    const action = orderCount ? `Order ${size} ${orderCount === 2 ? "connections" : "connection"}` : "Set up BGP on";
    const afterName = orderCount && routing.length ? "with BGP" : undefined;
    const from = distinct(...ends.map((end) => nameOf(end))).join(" + ");
    const { decisions, leftOut, remainingWork } = draft;
    return {
      headline: { action, name, afterName, ends: [from, provider.name] },
      // A spec has no field that is `undefined`.
      steps: steps.map((step) => ({ ...step, spec: JSON.parse(JSON.stringify(step.spec)) as JsonRecord })),
      decisions,
      leftOut,
      remainingWork,
    };
  },
});
