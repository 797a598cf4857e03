import { callTo } from "../../fabric/call.ts";
import { HIDDEN } from "../../fabric/secrets.ts";
import type { Estate } from "../../query/estate.ts";
import { folded, providerWord } from "../../query/spelling.ts";
import { Failure } from "../../util/failure.ts";
import { CLOUDS, type Cloud, cloudOfProfile } from "./clouds.ts";
import { offersBandwidth, type ServiceProfile } from "./model.ts";
import { SERVICE_PROFILES } from "./search.ts";

/** A cloud, or the owner of any one service profile. */
export interface Provider {
  name: string;
  cloud?: Cloud;
  /** By name. AWS can have one for each range of sizes, and Google has one for each zone. */
  profiles: ServiceProfile[];
}

async function publicProfilesOf(estate: Estate, cloud: Cloud): Promise<ServiceProfile[]> {
  const named = await estate.all(SERVICE_PROFILES, { name: cloud.word, where: { visibility: "PUBLIC" } });
  const profiles = named.filter(({ name = "" }) => cloudOfProfile(name) === cloud);
  if (profiles.length) return profiles.toSorted((a, b) => String(a.name).localeCompare(String(b.name)));
  throw new Failure("not_found", `Fabric shows this account none of ${cloud.name}'s usual service profiles.`, {
    next: "Give the profile's whole name. fabric_search on service_profiles lists them.",
    details: { candidates: named.slice(0, 20).map(({ name }) => name) },
  });
}

/** The cloud that a person means by "AWS", "GCP" or "Microsoft Azure". */
export function cloudCalled(text: string): Cloud | undefined {
  const typed = folded(text);
  const word = providerWord(typed) ?? typed.replace(/ cloud$/, "");
  return CLOUDS.find((cloud) => cloud.word === word);
}

/** A provider by a cloud's name, such as "AWS" or "GCP", or by a service profile's name or id. */
export async function findProvider(estate: Estate, nameOrId: string): Promise<Provider> {
  const byWord = cloudCalled(nameOrId);
  if (byWord) return { name: byWord.name, cloud: byWord, profiles: await publicProfilesOf(estate, byWord) };
  const profile = await estate.find(SERVICE_PROFILES, nameOrId);
  const cloud = cloudOfProfile(profile.name ?? "");
  return { name: cloud?.name ?? profile.name ?? profile.uuid, cloud, profiles: [profile] };
}

/** The provider's profiles that sell this size, in this zone if a key names one. */
export const profilesOffering = ({ profiles }: Provider, mbps: number, zone?: string) =>
  profiles.filter((profile) => offersBandwidth(profile, mbps) && (!zone || profile.name?.endsWith(zone)));

/** The metros where a profile can be met, of those that reach `region` if one is given. */
export const metrosOffering = ({ metros }: ServiceProfile, region?: string) =>
  metros.filter(({ sellerRegions }) => !region || sellerRegions.includes(region)).map(({ code }) => code);

/** Fabric's reason, if it will not take this key for an order. */
export async function keyRefusal(estate: Estate, { uuid }: ServiceProfile, key: string, region?: string) {
  const values = { authenticationKey: key, "profile/uuid": uuid, sellerRegion: region };
  const and = Object.entries(values).flatMap(([name, value]) =>
    value ? { property: `/zSide/accessPoint/${name}`, operator: "=", values: [value] } : [],
  );
  try {
    await estate.read(callTo("validateConnections", { body: { filter: { and } } }));
    return undefined;
  } catch (error) {
    if (!(error instanceof Failure && error.code === "fabric_refused")) throw error;
    return error.message.replaceAll(key, HIDDEN);
  }
}
