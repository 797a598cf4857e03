import * as z from "zod";
import { defineChange, type Explanation } from "../../change/change-type.ts";
import * as field from "../../change/fields.ts";
import { assertValid, bodyNote, rawBody } from "../../change/raw-body.ts";
import { replacedBody, unreadableSecret } from "../../change/replace.ts";
import { combineDetails, detailsOf, named, settled, settledUnder } from "../../change/subject.ts";
import { callTo, uncheckedCall } from "../../fabric/call.ts";
import type * as Reply from "../../fabric/generated/replies.ts";
import { asText } from "../../fabric/reply.ts";
import { secretsIn } from "../../fabric/secrets.ts";
import { quoted } from "../../util/escape.ts";
import { at, type JsonRecord } from "../../util/json.ts";
import { type Path, pathText } from "../../util/paths.ts";
import { leavesOf } from "../../util/walk-json.ts";
import { checkStreamQuota } from "./quotas.ts";
import { STREAMS } from "./search.ts";
import { BILLED } from "./stream-changes.ts";

/** The secret that each type of credential holds. */
const CREDENTIALS: Record<string, keyof Reply.StreamSubscriptionSinkCredential> = {
  ACCESS_TOKEN: "accessToken",
  INTEGRATION_KEY: "integrationKey",
  API_KEY: "apiKey",
  API_TOKEN: "apiToken",
  USERNAME_PASSWORD: "password",
};
const NEEDS_CREDENTIAL = /^(SPLUNK_HEC|DATADOG|PAGERDUTY|SERVICENOW|DYNATRACE)$/;

/** Every field of a sink that says where data goes. */
function addressesIn({ sink }: JsonRecord): [Path, string][] {
  return [...leavesOf(sink, ["sink"])].flatMap(([path, value]): [Path, string][] =>
    /(uri|url|host)$/i.test(String(path.at(-1))) && typeof value === "string" && value ? [[path, value]] : [],
  );
}

function destinationWarnings(body: JsonRecord): Explanation {
  const urls = addressesIn(body).map(([path, address]) => {
    const whole = /^[a-z]+:\/\//i.test(address) ? address : `https://${address}`;
    // Parsers disagree on where the host of such an address ends, so the one we named could be the wrong one.
    if (!URL.canParse(whole) || /[\\\s]/.test(whole))
      throw field.checkFailed(`body.${pathText(path)} is not a usable address.`);
    return new URL(whole);
  });
  if (urls.length === 0)
    throw field.checkFailed("The sink has no address: give sink.uri, sink.host or a URI in sink.settings.");
  const hosts = [...new Set(urls.map(({ host }) => quoted(host, 300)))].join(" and ");
  return {
    warnings: [
      `The stream's events and metrics ${body.enabled === false ? "would, once it is enabled," : "will"} be sent outside Equinix, to ${hosts}.`,
      ...(urls.some(({ protocol }) => protocol === "http:")
        ? ["An address is plain http, so the data and the credential travel unencrypted."]
        : []),
    ],
  };
}

/** The secret that the sink needs and does not have, if any. */
function missingSecret({ sink }: Reply.StreamSubscription): string | undefined {
  const type = asText(sink?.credential?.type);
  if (!type && !NEEDS_CREDENTIAL.test(asText(sink?.type) ?? "")) return undefined;
  const name = type && Object.hasOwn(CREDENTIALS, type) ? CREDENTIALS[type] : undefined;
  if (!name) return secretsIn({ credential: sink?.credential }).secrets.size ? undefined : "sink.credential";
  return asText(sink?.credential?.[name]) ? undefined : `sink.credential.${name}`;
}

export const SUBSCRIPTION_CHANGES = [
  defineChange({
    name: "stream_subscription_create",
    summary: "Send a stream's events and metrics to an outside service, such as Splunk, Datadog, Slack or a webhook.",
    resource: "stream_subscription",
    kind: "create",
    spec: z.strictObject({ stream_uuid: field.id, body: rawBody }),
    example: {
      stream_uuid: field.exampleId(1),
      body: {
        type: "STREAM_SUBSCRIPTION",
        name: "noc-channel",
        sink: { type: "SLACK", uri: "https://hooks.example.com/noc" },
      },
    },
    notes: [bodyNote("createStreamSubscriptions")],
    async compile({ stream_uuid, body }, { estate }) {
      const call = uncheckedCall({ operation: "createStreamSubscriptions", path: { streamId: stream_uuid }, body });
      await assertValid("stream_subscription_create", call);
      const warnings = destinationWarnings(body);
      const stream = await settled(estate, STREAMS, stream_uuid);
      return combineDetails(
        { ...detailsOf(stream), call, target: `${named("new subscription", body)} on ${stream.words}` },
        checkStreamQuota(stream, "stream_subscription"),
        warnings,
        BILLED,
      );
    },
  }),
  defineChange({
    name: "stream_subscription_update",
    summary: "Change a stream subscription, or switch it on or off.",
    resource: "stream_subscription",
    kind: "update",
    spec: z.strictObject({ stream_uuid: field.id, uuid: field.id, body: rawBody }),
    example: { stream_uuid: field.exampleId(1), uuid: field.exampleId(2), body: { enabled: false } },
    notes: [
      bodyNote("updateStreamSubscriptionByUuid"),
      "A field that is left out is kept, the credential included. With a new address, give every secret of the sink again.",
    ],
    async compile({ stream_uuid, uuid, body: changes }, context) {
      const { estate } = context;
      const operation = "updateStreamSubscriptionByUuid";
      await assertValid("stream_subscription_update", uncheckedCall({ operation, body: changes }), { partial: true });
      const read = callTo("getStreamSubscriptionByUuid", { path: { streamId: stream_uuid, subscriptionId: uuid } });
      const subject = await settledUnder(estate, settled(estate, STREAMS, stream_uuid), "subscription", read);
      const { compiled, body, current } = await replacedBody(subject, context, {
        operation,
        changes,
        // A URI is a secret, so any that is given counts as new. Only a host is compared.
        redirects: (was) =>
          addressesIn(changes).some(([path, address]) => path.at(-1) !== "host" || at(was, ...path) !== address),
      });
      const missing = missingSecret(body) ?? (addressesIn(body).length ? undefined : "sink.uri");
      if (missing) throw unreadableSecret(missing);
      const stops = changes.enabled === false && current.enabled !== false;
      return combineDetails(
        compiled,
        stops ? { warnings: ["Nothing is delivered, alerts included, until it is enabled again."] } : {},
        destinationWarnings(body),
      );
    },
  }),
];
