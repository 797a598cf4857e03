import * as z from "zod";
import { type ChangeType, type CompileContext, defineChange } from "../../change/change-type.ts";
import * as field from "../../change/fields.ts";
import {
  assertValid,
  bodyNote,
  projectsNamedIn,
  rawBody,
  rawCreate,
  rawUpdate,
  usedBy,
  using,
} from "../../change/raw-body.ts";
import { assertNoneLost, replacedBody } from "../../change/replace.ts";
import { type ChangeDetails, named, ready, type Subject, together } from "../../change/subject.ts";
import { callTo } from "../../fabric/call.ts";
import { masked } from "../../fabric/secrets.ts";
import { itemOf } from "../../query/item.ts";
import type { Resource } from "../../query/resource.ts";
import { type JsonRecord, listAt, textAt } from "../../util/json.ts";
import { DEVICES } from "../devices/search.ts";
import { PORTS } from "../ports/search.ts";

/** The lists of a profile that hold resources, and what tells their entries apart. */
const RESOURCE_LISTS = {
  ports: "uuid",
  virtualDevices: "uuid",
  environments: "uuid",
  metros: "code",
  accessPointTypeConfigs: "type",
};

// The estate caches profiles as reference data, and a cached one would hide a "before" that has moved.
async function freshProfile(serviceProfileId: string, { readRaw }: CompileContext): Promise<Subject> {
  const read = callTo("getServiceProfileByUuid", { path: { serviceProfileId } });
  const row = masked((await readRaw(read)).body);
  const view = itemOf(row);
  return ready({ view, row, read, words: named("service profile", view), project: view.projectId, checks: [] });
}

const idsAt = (row: unknown, list: string, key = "uuid") => listAt(row, list).map((entry) => textAt(entry, key) ?? "");

const assetsIn = (body: JsonRecord) => [
  ...idsAt(body, "ports").map((id): [Resource, string] => [PORTS, id]),
  ...idsAt(body, "virtualDevices").map((id): [Resource, string] => [DEVICES, id]),
];

const published = (visibility: unknown): ChangeDetails => ({
  warnings:
    visibility === "PUBLIC" ? ["A PUBLIC profile can be seen, and connected to, by every Equinix customer."] : [],
});

export const CHANGES: ChangeType[] = [
  rawCreate({
    resource: "service_profile",
    summary: "Create a service profile, through which others can order connections to you.",
    operation: "createServiceProfile",
    example: {
      type: "L2_PROFILE",
      name: "Supplier access",
      description: "For suppliers in Ashburn",
      visibility: "PRIVATE",
      allowedEmails: ["supplier@example.com"],
      accessPointTypeConfigs: [{ type: "COLO", supportedBandwidths: [50, 200] }],
      ports: [{ type: "XF_PORT", uuid: field.exampleId(1) }],
      projectId: field.exampleId(9),
    },
    uses: assetsIn,
    assess: (body) => published(body.visibility),
  }),
  rawUpdate({
    resource: "service_profile",
    summary: "Change your service profile's name, description, visibility, tags or emails.",
    operation: "updateServiceProfileByUuid",
    example: [{ op: "replace", path: "/description", value: "For partners in Ashburn" }],
    notes: ["Ports, devices, metros and bandwidths change with service_profile_replace."],
    subject: freshProfile,
    assess: ({ after }) => published(after?.["/visibility"]),
  }),
  defineChange({
    name: "service_profile_replace",
    summary: "Change any part of your service profile, such as adding ports or bandwidths.",
    resource: "service_profile",
    kind: "update",
    spec: z.strictObject({ uuid: field.id, body: rawBody }),
    example: {
      uuid: field.exampleId(1),
      body: { description: "For partners and suppliers", tags: ["partners", "suppliers"] },
    },
    notes: [
      bodyNote("putServiceProfileByUuid"),
      "A field that is left out is kept. A list is given whole, and must still hold every port, device and metro.",
    ],
    async compile({ uuid, body }, context) {
      const operation = "putServiceProfileByUuid";
      await assertValid("service_profile_replace", { operation, body }, { partial: true });
      const [profile, assets] = await Promise.all([freshProfile(uuid, context), usedBy(context, assetsIn(body))]);
      const { compiled, current, body: next } = await replacedBody(profile, context, { operation, changes: body });
      for (const [list, key] of Object.entries(RESOURCE_LISTS))
        assertNoneLost(list, idsAt(current, list, key), idsAt(next, list, key));
      return together(compiled, using(assets), published(body.visibility), { projects: projectsNamedIn(body) });
    },
  }),
];
