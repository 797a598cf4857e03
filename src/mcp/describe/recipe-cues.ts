// People seldom use a job's own word. They name a kind of action and a kind of thing, in any order, or they name a symptom.

interface Cue {
  /** A question must fit every one. */
  said: RegExp[];
  /** One of a recipe's keywords counts 1. */
  weight: number;
}

/** Any of these whole words, in its usual forms. */
const anyOf = (words: string) =>
  new RegExp(`\\b(${words.replaceAll(" ", "|").replaceAll("_", " ")})(s|d|es|ed|ing)?\\b`);

const hint = (...said: RegExp[]): Cue => ({ said, weight: 0.8 });
const cue = (...said: RegExp[]): Cue => ({ said, weight: 1.5 });
/** For a job that is asked for in another's words, as in "revert the upgrade" or "warn me before it is too small". */
const outranking = (...said: RegExp[]): Cue => ({ said, weight: 4 });

const PROVIDER = anyOf(
  "aws amazon azure microsoft google gcp oracle oci ibm alibaba salesforce cloud(?!_router) provider vpc vnet " +
    "expressroute fastconnect interconnect direct_connect hosted_connection",
);
const LINK = anyOf("link circuit connection connectivity pair path line access peering");
const ACQUIRE = anyOf(
  "new another second order need want get add buy build create provision establish onboard extend give " +
    "(set|sett|stand|spin|spinn|bring|turn|light)(ing)?_up",
);
const RATE = /\b\d+(\.\d+)? ?(g|m|[gm]b(ps|it)?|gig|meg)s?\b/;
const CAPACITY = anyOf("bandwidth capacity throughput room speed size");
const MORE_OR_LESS = anyOf("more less extra twice triple cut enough out_of short_of");
const USAGE = anyOf("usage utili[sz]ation full fill busy high hot load hit exceed above reach cross pass goes_over");
const ROUTES = anyOf("route prefix network subnet range block summary aggregate announcement advertisement cidr");
const PREFIX = /(^|[\s\d:])\/\d/;
const EXCHANGE = anyOf("send sent learn receive see hear import export advertis(e)? announc(e)? accept take let");
const RESTRICT = anyOf("only just except (no|any|every)thing_(but|else|outside) too_many fewer stop cut keep_\\w+_out");
const TRAFFIC = anyOf("traffic everything load flow customer session bgp");
const WORKS = anyOf("maintenance window work(ing)?_on swap(p)? replac(e)? re-?cabl(e)? re-?patch reboot reload repair");
const TELL = anyOf("tell told know ping page wake message heads[-_]up hear inform flag shout surprise");

export const CUES: Record<string, Cue[]> = {
  cloud_connect: [
    cue(ACQUIRE, /\b(links?|circuits?|connections?|connectivity|pair|path|access) (\S+ ){0,4}(in)?to\b(?! \d)/),
    cue(ACQUIRE, anyOf("expressroute fastconnect interconnect direct_connect")),
    hint(ACQUIRE, PROVIDER),
    hint(PROVIDER, LINK, anyOf("private dedicated direct redundant resilient diverse dual two")),
    cue(PROVIDER, anyOf("link_\\S+(_\\S+)?_to join hook plug wire attach talk reach peer_with dual-?hom(e)?")),
    cue(/\b(pairing|service) key|\bocid\b|\b\d{12}\b|\bhook\b.*\bup\b|\bconnect\b|\bpeer with\b/),
    cue(RATE, /\b(in)?to (\w+ ){0,2}(aws|amazon|azure|google|gcp|oracle|oci|ibm)\b(?!.*\bto \d)/),
  ],
  service_upgrade: [
    cue(RATE, /\b(to|at) \d/),
    cue(/\bfrom \d+\w* (up |down )?to \d/),
    hint(RATE, anyOf("make set need want give up down")),
    cue(CAPACITY, MORE_OR_LESS),
    cue(
      anyOf("too_(small|big|large|slow|narrow) (over|under)-?(sized|provisioned) overpay bottleneck ceiling chok(e)?"),
    ),
    hint(anyOf("full overload maxing peak flat-?lin(e)? (can't|cannot)_(cope|keep_up)")),
  ],
  traffic_drain: [
    cue(TRAFFIC, /\b(off|away|onto|over to|to the (backup|secondary|standby|other))\b/),
    cue(
      anyOf("backup secondary standby other_(leg|link|side)"),
      anyOf("carry switch swing flip force prefer run_on use"),
    ),
    cue(
      /\bout of (service|rotation|the path|production)\b|\bfail\b.*\bover\b|\bcost out\b|\boffline\b|\bde-?pref|\bstop using\b/,
    ),
    cue(WORKS),
    hint(/\bwithout (an? )?(outage|downtime|impact|drop|los)|\bhitless/),
  ],
  alerts_ensure: [
    outranking(TELL, anyOf("when whenever if before once about")),
    outranking(anyOf("alert alarm notif(y|ied|ication) warn paged on-?call")),
    cue(TELL, USAGE),
    cue(anyOf("slack teams pagerduty webhook splunk datadog servicenow dynatrace")),
    cue(/\d\s*%/),
    cue(/\bkeep (an eye|tabs|track)|\bwatch|\bmonitor/),
  ],
  routes_allow: [
    cue(PREFIX),
    cue(RESTRICT, EXCHANGE),
    cue(RESTRICT, ROUTES),
    cue(anyOf("prefix[-_]list acl (route|routing|import|export)_polic(y|ie) default_route")),
    hint(anyOf("tighten lock_down trim inbound outbound"), anyOf("import export bgp peer session route")),
  ],
  undo: [
    outranking(anyOf("undo revert roll(ed|ing)?_?back reverse un-?drain re-?enabl(e)? (cancel|end|stop)_the_drain")),
    outranking(/\b(put|bring|go|change|switch|take|turn|move|set|roll)\b.*\bback\b|\bback (\w+ ){0,3}out\b/),
    outranking(/\b(maintenance|window|works?) (is|are|has|was) (over|done|finished|complete|ended|closed)/),
    cue(/\b(as|way|how|what) (it|they|things) (was|were)\b|\b(on|up) again\b|\breturn\b.*\bto (service|normal)\b/),
    cue(
      anyOf("oops wrong accident(ally)? didn't_mean shouldn't_have (old|original|earlier)_(setting|value|state|size)"),
    ),
  ],
};

/** Words that only lean towards a job. It takes two to offer it, and they settle a tie. */
export const LEANING: Record<string, string> = {
  cloud_connect:
    "aws amazon azure microsoft google gcp oracle oci ibm expressroute fastconnect interconnect vpc vnet tenant " +
    "subscription account region east west key privately dedicated internet vpn bypass reachable reach " +
    "cage colo datacenter new provision buy migrate workload redundant hybrid multicloud into",
  service_upgrade:
    "slow small tiny little thin big fat large more less extra enough throughput mbps gbps tier step beef crank dial " +
    "expand enlarge trim idle wasted growth demand peak busy full behind struggle match same up down circuit pair leg",
  traffic_drain:
    "primary secondary standby leg flow clear park idle quiet sideline bypass avoid around migrate move swing off " +
    "temporarily while before ahead first prepare safely planned notice technician engineer hands fibre fiber cable " +
    "optic card firmware disable pull",
  alerts_ensure:
    "notice nobody blind catch spot detect early warning signal post channel noc sure whenever fill full close near " +
    "usage busy spike visibility coverage stream telemetry trigger fire set",
  routes_allow:
    "route prefix subnet range table peer partner bgp only just send receive learn export import hide expose visible " +
    "internal private protect guard keep prevent stop specific summary inbound outbound",
  undo:
    "last just earlier ago yesterday change did before were was old original normal again broke broken worse bad " +
    "done finished scrap abort forget nevermind reset return recover that you",
};
