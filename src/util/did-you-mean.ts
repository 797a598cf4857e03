import { distance } from "fastest-levenshtein";

const comparable = (word: string) => word.slice(0, 80).toLowerCase().replace(/[_-]/g, "");

/** The known word that was probably meant, if one is close. */
function nearest(word: string, known: Iterable<string>): string | undefined {
  const typed = comparable(word);
  let best: string | undefined;
  let bestDistance = Math.max(2, typed.length / 3) + 0.5;
  for (const candidate of known) {
    const other = comparable(candidate);
    const edits = distance(typed, other);
    const isPart = Math.min(typed.length, other.length) >= 4 && (other.includes(typed) || typed.includes(other));
    const apart = isPart ? Math.min(edits, 2) : edits;
    if (apart < bestDistance) [best, bestDistance] = [candidate, apart];
  }
  return best;
}

export function didYouMean(word: string, known: Iterable<string>): string {
  const meant = nearest(word, known);
  return meant ? ` Did you mean ${meant}?` : "";
}
