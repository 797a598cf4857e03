import { distance } from "fastest-levenshtein";

const comparable = (word: string) => word.slice(0, 80).toLowerCase().replace(/[_-]/g, "");

/** A sentence that names the known word that was probably meant, or nothing if none is close. */
export function didYouMean(word: string, known: Iterable<string>): string {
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
  return best ? ` Did you mean ${best}?` : "";
}
