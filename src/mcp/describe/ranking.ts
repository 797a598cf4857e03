/** Something that keywords can find: by the words of its name, and less strongly by other words about it. */
export interface Findable<Target> {
  target: Target;
  name: string;
  about: string;
  /** Below 1 for what is seldom the answer. */
  weight: number;
}

const FILLER = new Set(
  (
    "a all an and any are at be by can cloud do does for from get has have how i in is it its list many me my of on one or " +
    "our read search show that the there this to uuid id we what where which with"
  ).split(" "),
);

/** Lower-case word stems, with filler left out. */
export function stemsOf(text: string): string[] {
  const words = text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const stems = words
    .filter((word) => !FILLER.has(word))
    .map((word) => word.replace(/^application/, "app").replace(/(?<=.{3})(?:ing|ed|(?<!s)e?s|e)$/, ""));
  return [...new Set(stems)];
}

/** The best matches first. Rare words count for more, and a name counts for less the more of it goes unmatched. */
export function ranked<Target>(topic: string, findables: Findable<Target>[]): Target[] {
  const asked = stemsOf(topic);
  const indexed = findables.map(({ name, about, ...rest }) => ({
    ...rest,
    name: stemsOf(name),
    about: stemsOf(about),
  }));
  const rarity = new Map(
    asked.map((stem) => {
      const holders = indexed.filter(({ name, about }) => name.includes(stem) || about.includes(stem));
      return [stem, Math.log(1 + indexed.length / (1 + holders.length))];
    }),
  );
  return indexed
    .map(({ target, name, about, weight }) => {
      const worth = (stem: string) =>
        (rarity.get(stem) ?? 0) * (name.includes(stem) ? 1 : about.includes(stem) ? 0.9 : 0);
      const unmatched = name.filter((stem) => !asked.includes(stem)).length;
      return {
        target,
        score: (weight * asked.reduce((sum, stem) => sum + worth(stem), 0)) / (unmatched ? 1 + 0.1 * unmatched : 0.9),
      };
    })
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .filter(({ score }, _, [best]) => score > (best?.score ?? 0) / 3)
    .map(({ target }) => target);
}
