import { checkFailed } from "../../../change/fields.ts";
import { distinct } from "../../../query/resource.ts";
import type { Connection } from "../../../resources/connections/model.ts";
import { placeOfKey } from "../../../resources/service-profiles/clouds.ts";
import type { ServiceProfile } from "../../../resources/service-profiles/model.ts";
import { metrosOffering, profilesOffering } from "../../../resources/service-profiles/providers.ts";
import { quoted } from "../../../util/escape.ts";
import { roundTripsFrom } from "./origin.ts";
import { type Draft, keysIn, legCountOf } from "./spec.ts";

/** The provider's end of a leg. */
export interface FarEnd {
  profile: ServiceProfile;
  metro: string;
  region?: string;
  key?: string;
}

type LegKey = { key?: string; region?: string; zone?: string };

/** What is wrong with the keys, in words that never repeat one. */
function keyProblem({ provider, spec }: Draft, keys: string[]): string | undefined {
  const { cloud, name, profiles } = provider;
  if (!cloud) {
    const [{ requiresKey, keyLabel = "key" } = {}] = profiles;
    return requiresKey && keys.length === 0 ? `What is the ${quoted(keyLabel)} for ${quoted(name)}?` : undefined;
  }
  const { what, isPerLeg } = cloud.key;
  const wanted = isPerLeg ? legCountOf(spec) : 1;
  if (new Set(keys).size !== wanted || (isPerLeg && keys.length !== wanted))
    return wanted === 2
      ? `${name} needs a list of two keys, one a leg, each ${what}.`
      : `${name} needs one key: ${what}.`;
  const places = keys.map((key) => placeOfKey(cloud, key));
  if (places.includes(undefined)) return `A key is not in ${name}'s form. It must be ${what}.`;
  const [zone, otherZone] = places.map((place) => place?.zone);
  if (zone && zone === otherZone) return "Both keys are for one zone. A redundant pair needs one of each.";
  const region = places.map((place) => place?.region).find((each) => each && each !== (spec.region ?? each));
  return region && `A key is for the region ${region}, and region names another.`;
}

/** Each leg's key. A question is asked if they will not do. */
function keysOf(draft: Draft): LegKey[] | undefined {
  const { provider, spec } = draft;
  const keys = keysIn(spec);
  const question = keyProblem(draft, keys);
  if (question) return void draft.questions.push({ field: "provider_key", question });
  return [keys[0], keys[1] ?? keys[0]].map((key) => ({
    key,
    ...(key && provider.cloud && placeOfKey(provider.cloud, key)),
  }));
}

function askSize({ provider, spec, questions }: Draft): void {
  const sizes = new Set(provider.profiles.flatMap(({ supportedBandwidthsMbps }) => supportedBandwidthsMbps));
  questions.push({
    field: "bandwidth_mbps",
    question: `${quoted(provider.name)} does not sell ${spec.bandwidth_mbps} Mbps. Which size should it be?`,
    candidates: [...sizes].sort((a, b) => a - b).map(String),
  });
}

const regionsOf = ({ metros }: ServiceProfile, code?: string) =>
  distinct(...metros.filter((metro) => !code || metro.code === code).flatMap(({ sellerRegions }) => sellerRegions));

async function farEndOf(draft: Draft, from: string, leg: LegKey, primary?: Partial<FarEnd>) {
  const { estate, provider, spec, questions } = draft;
  const takesRegion = !provider.cloud?.peeringType;
  const wantedRegion = leg.region ?? spec.region ?? (takesRegion ? primary?.region : undefined);
  const wantedMetro = spec.provider_metro ?? (provider.cloud?.oneMetroBecause && primary?.metro);
  const profiles = profilesOffering(provider, spec.bandwidth_mbps, leg.zone);
  if (profiles.length === 0)
    throw checkFailed(`A key is for zone ${leg.zone}, which has no profile here.`, `Set provider to ${provider.name}.`);

  const roundTrips = await roundTripsFrom(estate, from);
  const offers = profiles
    .flatMap((profile) => metrosOffering(profile, wantedRegion).map((metro) => ({ profile, metro })))
    .filter(({ metro }) => roundTrips.has(metro))
    .sort((a, b) => Number(roundTrips.get(a.metro)) - Number(roundTrips.get(b.metro)));
  const offer = offers.find(({ metro }) => !wantedMetro || metro === wantedMetro);
  if (!offer && offers.length) {
    const question = `${quoted(provider.name)} cannot be met in ${wantedMetro}${wantedRegion ? ` for ${quoted(wantedRegion)}` : ""}. Where should it be met?`;
    const candidates = distinct(...offers.map(({ metro }) => metro));
    return void questions.push({ field: "provider_metro", question, candidates });
  }
  if (!offer && (leg.region || !wantedRegion))
    throw checkFailed(
      `No metro that ${from} connects to offers ${quoted(provider.name)}${leg.region ? ` in ${leg.region}` : ""}.`,
    );
  if (!offer) {
    const candidates = distinct(...profiles.flatMap((profile) => regionsOf(profile)));
    const advice = candidates.length ? "Which is meant?" : "It takes none, so leave region out.";
    const question = `${quoted(provider.name)} has no region ${quoted(wantedRegion ?? "")} within reach of ${from}. ${advice}`;
    return void questions.push({ field: "region", question, candidates });
  }
  const regions = wantedRegion ? [wantedRegion] : takesRegion ? regionsOf(offer.profile, offer.metro) : [];
  if (regions.length > 1)
    return void questions.push({ field: "region", question: "Which region is it for?", candidates: regions });
  return { ...offer, region: regions[0], key: leg.key };
}

function decisionOn({ provider, spec }: Draft, ends: FarEnd[], regionSource: string) {
  const [profiles, metros, regions] = [
    ends.map(({ profile }) => quoted(profile.name ?? profile.uuid)),
    ends.map(({ metro }) => metro),
    ends.map(({ region }) => region),
  ].map((values) => distinct(...values).join(" and "));
  const oneMetro = legCountOf(spec) === 2 && provider.cloud?.oneMetroBecause;
  const reasons = [
    spec.provider_metro
      ? "The metro is as named."
      : "It is the nearest metro that has it; provider_metro sets another.",
    oneMetro && `Both legs meet it there, as ${oneMetro}.`,
    regions && !spec.region && `The region is ${regionSource}.`,
  ];
  return {
    choice: `To ${profiles} in ${metros}${regions && `, ${regions}`}`,
    reason: reasons.filter(Boolean).join(" "),
  };
}

/** The provider's end of each leg that is still to be ordered, by leg. Where a question is asked, some are missing. */
export async function chooseFarEnds(draft: Draft, fromMetros: string[], built: Connection[]) {
  const keys = keysOf(draft);
  const ends = new Map<number, FarEnd>();
  if (profilesOffering(draft.provider, draft.spec.bandwidth_mbps).length === 0) {
    askSize(draft);
    return ends;
  }
  // Such keys say where the legs go, so no other question can be asked without them.
  if (!keys && draft.provider.cloud?.key.isPerLeg) return ends;
  const builtEnd = built[0] && { metro: built[0].z.metro, region: built[0].z.sellerRegion };
  for (const [index, from] of [...fromMetros.entries()].slice(built.length)) {
    const end = await farEndOf(draft, from, keys?.[index] ?? {}, builtEnd ?? ends.get(0));
    if (!end) return ends;
    ends.set(index, end);
  }
  const regionSource = keys?.[0]?.region ? "the key's" : builtEnd ? "the first leg's" : "the only one there";
  draft.decisions.push(decisionOn(draft, [...ends.values()], regionSource));
  return ends;
}
