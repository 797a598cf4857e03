import * as z from "zod";
import { type CompileContext, defineChange } from "../../change/change-type.ts";
import * as field from "../../change/fields.ts";
import {
  allSettled,
  assertValid,
  bodyNote,
  projectsNamedIn,
  type Reference,
  rawBody,
  rawCreate,
  rawUpdate,
} from "../../change/raw-body.ts";
import { assertNoneLost, replacedBody } from "../../change/replace.ts";
import { combineDetails, requireSettled, subjectOf, using } from "../../change/subject.ts";
import { callTo, uncheckedCall } from "../../fabric/call.ts";
import type * as Reply from "../../fabric/generated/replies.ts";
import { asList, asText } from "../../fabric/reply.ts";
import { masked } from "../../fabric/secrets.ts";
import { itemOf } from "../../query/item.ts";
import { DEVICES } from "../devices/search.ts";
import { PORTS } from "../ports/search.ts";

/** The lists of a profile that hold resources, each as the ids that tell its entries apart. */
function resourceListsOf(profile: Reply.ServiceProfile) {
  const uuids = (list?: readonly { uuid?: Reply.Scalar }[]) => asList(list).map(({ uuid }) => asText(uuid) ?? "");
  return {
    ports: uuids(profile.ports),
    virtualDevices: uuids(profile.virtualDevices),
    environments: uuids(profile.environments),
    metros: asList(profile.metros).map(({ code }) => asText(code) ?? ""),
    accessPointTypeConfigs: asList(profile.accessPointTypeConfigs).map(({ type }) => asText(type) ?? ""),
  };
}

// The estate caches profiles as reference data, and a cached one would hide a "before" that has moved.
async function freshProfile(serviceProfileId: string, { readRaw }: CompileContext) {
  const read = callTo("getServiceProfileByUuid", { path: { serviceProfileId } });
  const row = masked((await readRaw(read)).body);
  return requireSettled(subjectOf("service profile", itemOf(row), row, read));
}

function assetsIn(profile: Reply.ServiceProfile): Reference[] {
  const { ports, virtualDevices } = resourceListsOf(profile);
  return [...ports.map((id) => [PORTS, id] as const), ...virtualDevices.map((id) => [DEVICES, id] as const)];
}

const warningIfPublic = (visibility: unknown) => ({
  warnings:
    visibility === "PUBLIC" ? ["A PUBLIC profile can be seen, and connected to, by every Equinix customer."] : [],
});

export const CHANGES = [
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
    assess: (body) => warningIfPublic(body.visibility),
  }),
  rawUpdate({
    resource: "service_profile",
    summary: "Change your service profile's name, description, visibility, tags or emails.",
    operation: "updateServiceProfileByUuid",
    example: [{ op: "replace", path: "/description", value: "For partners in Ashburn" }],
    notes: ["Ports, devices, metros and bandwidths change with service_profile_replace."],
    subject: freshProfile,
    assess: ({ after }) => warningIfPublic(after?.["/visibility"]),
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
      await assertValid("service_profile_replace", uncheckedCall({ operation, body }), { partial: true });
      const [profile, assets] = await Promise.all([freshProfile(uuid, context), allSettled(context, assetsIn(body))]);
      const { compiled, current, body: next } = await replacedBody(profile, context, { operation, changes: body });
      const kept: Record<string, string[]> = resourceListsOf(next);
      for (const [list, ids] of Object.entries(resourceListsOf(current))) assertNoneLost(list, ids, kept[list]);
      return combineDetails(compiled, using(assets), warningIfPublic(body.visibility), {
        projects: projectsNamedIn(body),
      });
    },
  }),
];
