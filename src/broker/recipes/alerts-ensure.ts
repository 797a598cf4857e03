import * as z from "zod";
import { OPERATE, PROVISION } from "../../change/change-type.ts";
import * as field from "../../change/fields.ts";
import { listed } from "../../change/subject.ts";
import { ifReadable } from "../../fabric/client/errors.ts";
import { mayBeInService, readinessOf } from "../../fabric/status.ts";
import { criticalPercentFor } from "../../network/alert-changes.ts";
import { isWorking } from "../../network/alert-coverage.ts";
import { counted } from "../../network/comparison.ts";
import { projectOf, readInventory, type Scope } from "../../network/inventory.ts";
import type { Estate } from "../../query/estate.ts";
import { PROJECTS } from "../../resources/projects/search.ts";
import { assetIdsOf, type Stream } from "../../resources/streams/model.ts";
import { isFull, MOST_STREAMS_IN_A_PROJECT, STREAM_QUOTAS } from "../../resources/streams/quotas.ts";
import { readAlertRules, readAttachments, readSubscriptions, STREAMS } from "../../resources/streams/search.ts";
import { quoted } from "../../util/escape.ts";
import { byUuid, groupBy } from "../../util/lists.ts";
import { sum } from "../../util/numbers.ts";
import { MOST_STEPS } from "../propose/proposal.ts";
import {
  askForDestination,
  checkSameSink,
  DESTINATION,
  type GivenDestination,
  goesTo,
  isCalled,
  NEW_DESTINATION,
  nameOrId,
  refuseCopies,
} from "./alert-destination.ts";
import { type AlertedLink, AlertPlacement, type PlannedStream } from "./alert-placement.ts";
import { nameOf } from "./legs.ts";
import { askAll } from "./questions.ts";
import { defineRecipe } from "./recipe.ts";

const spec = z.strictObject({
  percent: z.int().min(1).max(99).describe("Of each link's bandwidth, such as 80"),
  project_id: nameOrId.optional(),
  metro: nameOrId.optional(),
  resource: nameOrId.optional().describe("A connection, or a port, router or network with its connections"),
  destination: DESTINATION,
});
export type AlertsEnsureSpec = z.input<typeof spec>;

const LEFT_OUT = {
  unread: "It is on a stream that cannot be read here, so it may have an alert.",
  changing: "It, or its stream, is still being set up. Propose alerts_ensure again once that has settled.",
  no_steps: `A plan holds ${MOST_STEPS} steps. Propose alerts_ensure again afterwards, and it goes on from here.`,
  no_room: `No stream of that destination has room. Give ${NEW_DESTINATION}, so that streams can be added.`,
  no_quota:
    `A project holds ${MOST_STREAMS_IN_A_PROJECT} streams of ${STREAM_QUOTAS.stream_asset.most} assets, and this one's ` +
    "have no room. Propose again with another project as destination.project_id.",
};

/** What is in scope and in service, with the largest connections first, since a plan may not hold them all. */
async function readLinks(estate: Estate, scope: Scope, streamProject: string | undefined) {
  const source = { estate, attempt: <T>(_: string, reading: Promise<T>) => reading };
  const [{ scoped }, chosenProject] = await Promise.all([
    readInventory(source, scope, { lists: ["ports", "routers"] }),
    projectOf(source, streamProject),
  ]);
  const links = (["connection", "port", "router"] as const).flatMap((kind) =>
    (scoped[`${kind}s`] ?? [])
      .filter(mayBeInService)
      .map((item) => ({ ...item, kind, bandwidthMbps: "bandwidthMbps" in item ? item.bandwidthMbps : undefined }))
      .sort((a, b) => (b.bandwidthMbps ?? 0) - (a.bandwidthMbps ?? 0)),
  );
  if (links.length === 0) throw field.checkFailed("No connection, port or router that is in service is in this scope.");
  const byAsset = groupBy(await readAttachments(estate, links.flatMap(assetIdsOf)), ({ uuid }) => uuid.toLowerCase());
  return links.map((link): AlertedLink => {
    const attachments = assetIdsOf(link).flatMap((id) => byAsset.get(id) ?? []);
    return { ...link, attachments, projectId: chosenProject ?? link.projectId };
  });
}

/** Reads only the streams that matter: a large account has many that are full of other links. */
function readStreams(estate: Estate, all: Stream[], links: AlertedLink[], destination: GivenDestination) {
  const holding = new Set(links.flatMap(({ attachments }) => attachments.map(({ streamUuid }) => streamUuid)));
  const named = typeof destination === "string" ? all.filter((stream) => isCalled(stream, destination)) : undefined;
  const matters = (stream: Stream) =>
    named ? named.length === 0 || named.includes(stream) : holding.has(stream.uuid) || !isFull(stream, "stream_asset");
  const read = async (stream: Stream) => {
    const [rules, subscriptions] = await Promise.all([
      readAlertRules(estate, stream.uuid),
      readSubscriptions(estate, stream.uuid),
    ]);
    return { ...stream, rules: rules.filter(({ dead }) => !dead), subscriptions };
  };
  return Promise.all(all.filter((stream) => readinessOf(stream) === "settled" && matters(stream)).map(read));
}

/** Why nothing can be planned for a link now, if that is so. */
function hindranceOf(
  { attachments, kind }: AlertedLink,
  streams: Map<string, Stream>,
): keyof typeof LEFT_OUT | undefined {
  const own = attachments.filter(({ isProject }) => !isProject || kind === "router");
  const homes = own.map(({ streamUuid = "" }) => streams.get(streamUuid));
  if ([...own, ...homes].some((each) => each && readinessOf(each) === "changing")) return "changing";
  return homes.includes(undefined) ? "unread" : undefined;
}

/** One decision for the streams that were chosen for the same reason. */
function streamDecisions(
  streams: PlannedStream[],
  projectName: (id?: string) => string,
  destination: GivenDestination,
) {
  function reasonFor({ isNew, subscribes, subscriptions, uuid, links, projectId }: PlannedStream): string {
    if (isNew)
      return `New, since the project has no stream with this destination and room. A stream holds ${STREAM_QUOTAS.stream_asset.most} assets.`;
    const holds = (link: AlertedLink) => link.attachments.some(({ streamUuid }) => streamUuid === uuid);
    const crosses = links.some((link) => !holds(link) && link.projectId !== projectId);
    const sinks = subscriptions.filter(isWorking).map((each) => quoted(nameOf(each)));
    return [
      links.every(holds) ? "The links are on it already." : "It has room.",
      crosses ? "Some are of a project that has no such stream." : [],
      subscribes && typeof destination === "object"
        ? `It gets the subscription ${quoted(destination.name)}, which hears of its other assets too.`
        : `It delivers to ${listed(sinks)}.`,
    ]
      .flat()
      .join(" ");
  }
  return [...groupBy(streams, reasonFor)].map(([reason, alike]) => {
    const each = alike.map(
      (one) => `${quoted(nameOf(one))} in ${projectName(one.projectId)} for ${counted(one.links.length, "link")}`,
    );
    return { choice: `Stream ${listed(each)}`, reason };
  });
}

export const ALERTS_ENSURE = defineRecipe({
  name: "alerts_ensure",
  summary:
    "Alert when a link passes a percentage of its bandwidth. It adds only what is missing, from stream to subscription.",
  askedAs:
    "alert alarm notify notification warn monitor unmonitored watch threshold percent utilization utilisation " +
    "exceeds passes crosses slack teams pagerduty webhook splunk datadog servicenow",
  access: [OPERATE, PROVISION],
  spec,
  example: { percent: 80, project_id: "Production" },
  notes: [
    "With no project_id, metro or resource it covers every connection, port and router. A router has events, and no usage.",
    "A link that already alerts at this percentage or below, in both directions, is left as it is.",
    'A new destination is such as {"name": "noc-channel", "sink": {"type": "SLACK", "uri": "https://hooks.example.com/noc"}}.',
    "Attaching needs the operate toolset, and new streams, rules and subscriptions need provision.",
  ],
  async write({ percent, destination, ...scope }, context) {
    const { estate } = context;
    const given = typeof destination === "object" ? destination : undefined;
    const [inScope, allStreams, projects] = await Promise.all([
      readLinks(estate, scope, given?.project_id),
      estate.all(STREAMS),
      ifReadable(estate.all(PROJECTS)),
    ]);
    const onlyProject = projects?.length === 1 ? projects[0]?.uuid : undefined;
    const links = inScope.map((link) => ({ ...link, projectId: link.projectId ?? onlyProject }));
    const read = await readStreams(estate, allStreams, links, destination);
    const streams = read.map((stream) => ({
      ...stream,
      subscriptions: stream.subscriptions.filter((each) => goesTo(destination, stream, each)),
    }));
    if (typeof destination === "string" && !streams.some(({ subscriptions }) => subscriptions.some(isWorking)))
      askForDestination("No subscription that works has the name given, or is on a stream of that name.", read);

    const uncompared = given ? await checkSameSink(context, given, streams) : [];
    const subscription = given && { type: "STREAM_SUBSCRIPTION", name: given.name, sink: given.sink };
    const placement = new AlertPlacement({
      percent,
      streams,
      allStreams,
      subscription,
      isDestinationGiven: !!destination,
    });
    const known = byUuid(allStreams);
    const outcomes = groupBy(links, (link) => hindranceOf(link, known) ?? placement.place(link));
    const having = (outcome: string) => outcomes.get(outcome) ?? [];
    const homeless = having("no_stream");
    if (homeless.length && !destination)
      askForDestination(
        `There is no one stream with room and a working subscription for ${counted(homeless.length, "link")}.`,
        read,
      );
    if (given && homeless.some(({ projectId }) => !projectId)) {
      const question = "Fabric names no project for some links. In which project should their stream be?";
      askAll([{ field: "destination.project_id", question, candidates: projects?.map(nameOf) }]);
    }

    const { changed } = placement;
    const subscribes = changed.some((stream) => stream.subscribes);
    if (subscribes) refuseCopies(streams);
    const projectName = (id = "no project") => quoted(byUuid(projects).get(id)?.name ?? id);
    const mended = sum(changed.map(({ ruleUpdates }) => ruleUpdates.length));
    const reasons: Record<string, string> = { ...LEFT_OUT, no_stream: given ? LEFT_OUT.no_quota : LEFT_OUT.no_room };
    return {
      steps: placement.steps(),
      headline: { action: `Alert at ${percent}% utilization on ${counted(having("planned").length, "link")}` },
      decisions: [
        changed.some(({ newRules }) => newRules.size > 0) && {
          choice: `New rules warn above ${percent}% for 15 minutes, and are critical above ${criticalPercentFor(percent)}%`,
          reason:
            "In percent, one rule fits links of any size and outlasts a resize. Equinix lists such rules as a preview.",
        },
        mended > 0 && {
          choice: `Mend ${counted(mended, "rule")}`,
          reason: "Each watches one link alone, and is switched off or far from fitting its size.",
        },
        having("covered").length > 0 && {
          choice: `Leave ${counted(having("covered").length, "link")} unchanged`,
          reason: `Each alerts at ${percent}% or below already, or is a router whose events are delivered.`,
        },
        ...streamDecisions(changed, projectName, destination),
      ].filter((decision) => decision !== false),
      leftOut: [...outcomes]
        .filter(([outcome]) => outcome !== "covered" && outcome !== "planned")
        .flatMap(([outcome, alike]) =>
          alike.map((link) => ({ name: nameOf(link), reason: reasons[outcome] ?? outcome })),
        )
        .concat(uncompared),
      remainingWork: subscribes
        ? ["Check that events arrive at the destination. fabric_check_monitoring shows a delivery that fails."]
        : [],
    };
  },
});
