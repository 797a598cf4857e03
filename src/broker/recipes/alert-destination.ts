// Where alerts go: which subscriptions are the destination, and what to ask if that is not clear.
import * as z from "zod";
import * as field from "../../change/fields.ts";
import { rawBody } from "../../change/raw-body.ts";
import { named } from "../../change/subject.ts";
import { isWorking } from "../../network/alert-coverage.ts";
import { distinct } from "../../query/resource.ts";
import { folded } from "../../query/spelling.ts";
import { compareSink } from "../../resources/stored-secrets.ts";
import type { Stream, Subscription } from "../../resources/streams/model.ts";
import { quoted } from "../../util/escape.ts";
import type { OfferedStream } from "./alert-placement.ts";
import { nameOf } from "./legs.ts";
import { askAll } from "./questions.ts";
import type { RecipeContext, RecipeNotes } from "./recipe.ts";

export const nameOrId = z.string().max(200);

const newDestination = z.strictObject({
  name: field.shortName.describe("A subscription of this name and sink is taken to be this destination"),
  sink: rawBody.describe('As in stream_subscription_create, such as {"type": "SLACK", "uri": "https://…"}'),
  project_id: nameOrId.optional().describe("Where new streams go. Default: each link's own project"),
});

export const DESTINATION = z
  .union([nameOrId, newDestination])
  .optional()
  .describe("The name of a subscription or stream, or a new destination. Default: any subscription that works");
export type GivenDestination = z.input<typeof DESTINATION>;

export const NEW_DESTINATION = "a new destination, as {name, sink}";
const MOST_CANDIDATES = 20;

export const isCalled = (item: { uuid: string; name?: string }, text: string) =>
  [folded(item.uuid), folded(item.name)].includes(folded(text));

/** A new destination is found again by its name. `checkSameSink` then compares its address. */
export function goesTo(destination: GivenDestination, stream: Stream, subscription: Subscription): boolean {
  if (typeof destination === "string") return isCalled(stream, destination) || isCalled(subscription, destination);
  return !destination || (subscription.name === destination.name && subscription.sinkType === destination.sink.type);
}

export function askForDestination(question: string, streams: OfferedStream[]): void {
  const working = streams.flatMap(({ subscriptions }) => subscriptions.filter(isWorking));
  const candidates = distinct(...working.map(nameOf)).slice(0, MOST_CANDIDATES);
  const answer = candidates.length ? `Name a subscription, or give ${NEW_DESTINATION}.` : `Give ${NEW_DESTINATION}.`;
  askAll([{ field: "destination", question: `${question} Where should the alerts go? ${answer}`, candidates }]);
}

/** Asks if a subscription of the destination's name goes somewhere else. Where that cannot be told, it is left out. */
export async function checkSameSink(
  { readRaw }: RecipeContext,
  { name, sink }: z.input<typeof newDestination>,
  streams: OfferedStream[],
): Promise<RecipeNotes["leftOut"]> {
  const likenesses = await Promise.all(
    streams.flatMap(({ uuid, subscriptions }) =>
      subscriptions.map((each) => compareSink(readRaw, uuid, each.uuid, sink)),
    ),
  );
  if (likenesses.includes("different")) {
    const question = `A subscription ${quoted(name)} exists, with another address or setting. What should this one be called? To change that one instead, propose stream_subscription_update.`;
    askAll([{ field: "destination.name", question }]);
  }
  const reason =
    "It exists already, and its credential cannot be compared, so it may go somewhere else. For a second destination, give another name.";
  return likenesses.includes("unknown") ? [{ name: `Subscription ${name}`, reason }] : [];
}

/** A copy of a subscription that is paused or failing would mend nothing, and use up a quota at every run. */
export function refuseCopies(streams: OfferedStream[]): void {
  for (const stream of streams) {
    const broken = stream.subscriptions.find((each) => !isWorking(each));
    if (!broken) continue;
    throw field.checkFailed(
      `The ${named("subscription", broken)} is on the ${named("stream", stream)} already, and is ${broken.delivery}.`,
      `Enable or mend it with stream_subscription_update (stream_uuid ${stream.uuid}, uuid ${broken.uuid}), then propose this again.`,
    );
  }
}
