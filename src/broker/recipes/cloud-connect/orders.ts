import { checkFailed } from "../../../change/fields.ts";
import { named } from "../../../change/subject.ts";
import { changeRequest } from "../../../resources/change-request.ts";
import type { Connection } from "../../../resources/connections/model.ts";
import { CONNECTIONS } from "../../../resources/connections/search.ts";
import { PORTS } from "../../../resources/ports/search.ts";
import { checkTag, firstFreeTag, isQinq, linkProtocolOf, type Range, takenOn } from "../../../resources/ports/vlans.ts";
import { recipientsOf } from "../../../resources/recipients.ts";
import { ROUTERS } from "../../../resources/routers/search.ts";
import { keyRefusal } from "../../../resources/service-profiles/providers.ts";
import type { WrittenPlan } from "../recipe.ts";
import type { FarEnd } from "./far-ends.ts";
import { endWords, type OwnEnd } from "./origin.ts";
import type { CloudLeg } from "./routing.ts";
import { type Draft, LEG_IDS } from "./spec.ts";

/** Whom Fabric notifies about these ends, or else about the project's newest order near them. */
export async function chooseRecipients(draft: Draft, ends: OwnEnd[], links: Connection[]) {
  const { estate, spec, decisions, questions } = draft;
  if (spec.notification_emails) return spec.notification_emails;
  const projectId = ends[0]?.projectId;
  const read = async (
    resource: typeof PORTS | typeof ROUTERS | typeof CONNECTIONS,
    item: Pick<OwnEnd, "uuid" | "name">,
  ) => {
    const emails = await recipientsOf(estate, resource, item.uuid);
    if (emails.length === 0) return undefined;
    decisions.push({ choice: `Notify ${emails.join(", ")}`, reason: `As the ${named(resource.noun, item)} does.` });
    return emails;
  };
  for (const end of ends) {
    const emails = await read(end.kind === "port" ? PORTS : ROUTERS, end);
    if (emails) return emails;
  }
  const ours = (some: Connection[]) =>
    some.filter((each) => each.projectId === projectId && each.direction !== "INCOMING");
  const nearby = ours(links).length
    ? links
    : await estate.all(CONNECTIONS, { where: { a_metro: ends[0]?.metro ?? "" } });
  const [newest] = ours(nearby).sort((a, b) =>
    String(b.changeLog.createdAt).localeCompare(String(a.changeLog.createdAt)),
  );
  const emails = newest && (await read(CONNECTIONS, newest));
  if (!emails) questions.push({ field: "notification_emails", question: "Whom should Equinix email about the order?" });
  return emails;
}

/** One tag for both ports, so that both routers are set up alike. Two legs on one port need two. */
async function chooseTags({ estate, decisions }: Draft, legs: CloudLeg[]): Promise<Map<number, number>> {
  const onPorts = legs.flatMap(({ index, end }) => (end.kind === "port" ? [{ index, port: end }] : []));
  const ports = onPorts.map(({ port }) => port);
  const taken: Range[] = (await Promise.all(ports.map((port) => takenOn(estate, port)))).flatMap((each) => each.taken);
  const accepts = async (tag: number) =>
    (await Promise.all(ports.map((port) => checkTag(estate, port, tag, undefined)))).every(({ isFree }) => isFree);
  const sharesPort = ports[0]?.uuid === ports[1]?.uuid;
  const tags = new Map<number, number>();
  let tag: number | undefined;
  for (const { index, port } of onPorts) {
    if (tag === undefined || sharesPort) ({ tag } = await firstFreeTag(taken, accepts, tag && tag + 1));
    if (tag === undefined)
      throw checkFailed(`No VLAN was found free on the ${endWords(port)}.`, "fabric_find_vlan shows what is taken.");
    tags.set(index, tag);
  }
  if (tags.size) {
    const choice = `VLAN ${[...new Set(tags.values())].join(" and ")}${ports.some(isQinq) ? ", as the outer tag on QINQ" : ""}`;
    decisions.push({ choice, reason: "The lowest that is free on every port used, as Fabric confirmed." });
  }
  return tags;
}

/** The second leg cannot be dry-run until the first exists, and by then the first is billing. */
export async function checkSecondKey({ estate, questions }: Draft, farEnds: Map<number, FarEnd>): Promise<void> {
  const [first, second] = [farEnds.get(0), farEnds.get(1)];
  if (!first || !second?.key || second.key === first.key) return;
  const refusal = await keyRefusal(estate, second.profile, second.key, second.region);
  if (refusal) questions.push({ field: "provider_key", question: `The second key will not do. ${refusal}` });
}

function ownWork({ provider: { cloud } }: Draft, innerTag: number | undefined): string {
  const asn = cloud?.asn.isChosen ? "your gateway's ASN" : `AS ${cloud?.asn.usual}`;
  if (!cloud) return "Set the VLAN up on your own routers, with any routing that the provider asks for.";
  const vlan = cloud.peeringType ? ` Its VLAN is ${innerTag}.` : "";
  return `${cloud.peering}${vlan} Then set up the VLAN, and BGP to ${asn}, on your own routers: Fabric does no routing on a port.`;
}

/** The steps that order the legs which do not exist yet. */
export async function orderSteps(
  draft: Draft,
  legs: CloudLeg[],
  farEnds: Map<number, FarEnd>,
  common: { notification_emails?: string[]; project_id?: string },
): Promise<WrittenPlan["steps"]> {
  const { spec, provider } = draft;
  const unbuilt = legs.filter(({ built }) => !built);
  const tags = await chooseTags(draft, unbuilt);
  const primary = legs[0]?.built;
  const peering_type = provider.cloud?.peeringType;
  const innerTag = primary?.z.innerVlan ?? primary?.a.innerVlan ?? primary?.a.vlan ?? [...tags.values()][0];
  if (tags.size) draft.remainingWork.push(ownWork(draft, innerTag));

  return unbuilt.map(({ index, name, end }) => {
    const [far, tag] = [farEnds.get(index), tags.get(index)];
    const port = end.kind === "port" && tag !== undefined ? end : undefined;
    // On a QINQ port the inner tag passes through to Azure. On a DOT1Q port Azure's side is told which to use.
    const isTranslated = peering_type && port && !isQinq(port);
    const ownTag = peering_type && port && isQinq(port) ? innerTag : tag;
    return {
      id: LEG_IDS[index] ?? "",
      ...changeRequest("connection_create", {
        type: port ? "EVPL_VC" : "IP_VC",
        name,
        bandwidth_mbps: spec.bandwidth_mbps,
        a_side:
          port && ownTag
            ? { port_uuid: end.uuid, link_protocol: linkProtocolOf(port, ownTag, tag) }
            : { cloud_router_uuid: end.uuid },
        z_side: {
          service_profile_uuid: far?.profile.uuid,
          metro_code: far?.metro,
          authentication_key: far?.key,
          seller_region: far?.region,
          peering_type,
          link_protocol: isTranslated ? { type: "qinq", vlan_c_tag: innerTag } : undefined,
        },
        redundancy: index
          ? { priority: "SECONDARY", primary_uuid: primary?.uuid ?? "@pri.uuid" }
          : { priority: "PRIMARY" },
        term_months: spec.term_months,
        ...common,
      }),
    };
  });
}
