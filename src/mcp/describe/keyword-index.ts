import MiniSearch from "minisearch";
import { stemmer } from "stemmer";

/** Something that keywords can find: by the words of its name, and by other words about it. */
interface Findable {
  name: string;
  about: string;
  /** Below 1 for what is seldom the answer. */
  weight?: number;
}

const STOP_WORDS = new Set(
  (
    "a all an and any are at be by can cloud do does for from get has have how i in is it its list many me my of on one or " +
    "our read search show that the there this to uuid id we what where which with"
  ).split(" "),
);

export function stemsOf(text: string): string[] {
  const words = (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).filter((word) => !STOP_WORDS.has(word));
  // Fabric's own names shorten "application".
  return [...new Set(words.map((word) => stemmer(word.replace(/^application/, "app"))))];
}

/** A search gives the best matches first, without those far behind. Each has `leastWords` of the topic's words, or all of fewer. */
export function keywordSearch<Item extends Findable>(items: Item[], leastWords = 1): (topic: string) => Item[] {
  const index = new MiniSearch({ fields: ["text"], tokenize: stemsOf });
  index.addAll(items.map(({ name, about }, id) => ({ id, text: `${name} ${about}` })));

  return (topic) => {
    const asked = stemsOf(topic);
    // A name counts for less the more of it was not asked for. A long summary is no worse a match, so `b` is 0.
    const boostDocument = (id: number) => {
      const { name = "", weight = 1 } = items[id] ?? {};
      const unasked = stemsOf(name).filter((stem) => !asked.includes(stem)).length;
      return weight / (unasked ? 1 + 0.1 * unasked : 0.9);
    };
    return index
      .search(topic, { boostDocument, bm25: { k: 1.2, b: 0, d: 0.5 } })
      .filter(({ queryTerms }) => queryTerms.length >= Math.min(leastWords, asked.length))
      .filter(({ score }, _, [best]) => score > (best?.score ?? 0) / 3)
      .flatMap(({ id }) => items[id] ?? []);
  };
}
