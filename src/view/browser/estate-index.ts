import { withoutAccents } from "../../util/accents.ts";
import { groupBy } from "../../util/lists.ts";
import type { CostPart, MapPart, TrafficPart, ViewLink, ViewNode, ViewReply } from "../data.ts";
import { STATE_NAMES, worstFirst } from "../wording.ts";

export type Drawn = ViewNode | ViewLink;

/** Some of the estate: what a search found, or what is in one metro. */
export interface Subset {
  links: ViewLink[];
  nodes: ViewNode[];
}

const plain = (text: string) => withoutAccents(text).toLowerCase();

export type EstateIndex = ReturnType<typeof indexOf>;

/** The parts that have arrived, arranged for look-up. */
export function indexOf(map: MapPart, traffic?: TrafficPart, cost?: CostPart) {
  const items = new Map<string, Drawn>([...map.nodes, ...map.links].map((item) => [item.id, item]));
  const metros = new Map(map.metros.map((metro) => [metro.code, metro]));
  const endsOf = ({ a, z }: ViewLink) => [items.get(a), items.get(z)] as [ViewNode, ViewNode];
  const findings = groupBy(map.findings, ({ about }) => about);

  function wordsOf(item: Drawn): unknown[] {
    const own = [item.name, item.id, item.kind, item.project, item.status];
    const places = item.kind === "connection" ? endsOf(item) : [item];
    return [...own, ...places.flatMap(({ name, metro = "", ibx }) => [name, metro, metros.get(metro)?.name, ibx])];
  }
  const texts = [...items.values()].map((item) => ({ item, text: plain(wordsOf(item).join("\n")) }));

  /**
   * Whatever has every word, the state in `is:faulty` or the project in `project:Production`. The closest names come
   * first, and among those the worst state.
   */
  function search(query: string): Drawn[] {
    const whole = plain(query.trim());
    if (whole.startsWith("is:"))
      return [...items.values()].filter(({ state }) => state && `is:${STATE_NAMES[state]}` === whole);
    if (whole.startsWith("project:")) {
      const wanted = whole.slice("project:".length).trim();
      return worstFirst([...items.values()].filter(({ project }) => project && plain(project.trim()) === wanted));
    }
    const words = whole.split(/\s+/);
    // A short word, such as the metro DC or the state "up", would be found inside ids and other words.
    const patterns = words.map((word) => (/^[a-z]{1,3}$/.test(word) ? new RegExp(`(?<![a-z\\d])${word}`) : word));
    const has = (text: string) =>
      patterns.every((word) => (typeof word === "string" ? text.includes(word) : word.test(text)));
    const distance = ({ name }: Drawn) => (plain(name) === whole ? 0 : has(plain(name)) ? 1 : 2);
    const found = worstFirst(texts.flatMap(({ item, text }) => (has(text) ? item : [])));
    const byDistance = groupBy(found, (item) => String(distance(item)));
    return ["0", "1", "2"].flatMap((key) => byDistance.get(key) ?? []);
  }

  return {
    ...map,
    items,
    endsOf,
    search,
    metroOf: (code = "") => metros.get(code),
    findingsOf: (id: string) => findings.get(id) ?? [],
    readings: new Map(traffic?.readings.map((reading) => [reading.id, reading])),
    /** The traffic findings that need an eye, by what they are about. */
    trafficWarnings: groupBy(
      traffic?.findings.filter(({ severity }) => severity !== "info") ?? [],
      ({ about }) => about,
    ),
    prices: new Map(cost?.prices.map((price) => [price.id, price])),
    /** The metro that something is drawn in. */
    homeOf: (item: Drawn) => (item.kind === "connection" ? endsOf(item).find(({ metro }) => metro)?.metro : item.metro),
  };
}

export const subsetOf = (items: Drawn[]): Subset => ({
  links: items.filter((item) => item.kind === "connection"),
  nodes: items.filter((item) => item.kind !== "connection"),
});

/** Whether all of a part has been read. */
export const isWhole = ({ progress, gaps, error }: ViewReply<unknown>) => !progress && !error && gaps.length === 0;

/** Providers and networks are not in one metro, so the world map gives each a place of its own. */
export const isHub = ({ kind }: ViewNode) => kind === "provider" || kind === "network";
