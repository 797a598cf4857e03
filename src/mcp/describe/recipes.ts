import { RECIPES } from "../../broker/recipes/index.ts";
import type { Recipe } from "../../broker/recipes/recipe.ts";
import { sum } from "../../util/numbers.ts";
import { stemsOf } from "./keyword-index.ts";
import { CUES, LEANING } from "./recipe-cues.ts";

const MOST_FOUND = 2;
const LEANING_WEIGHT = 0.3;
const LEAST_SCORE = 0.5;

// Questions about anything have these words, a provider's name among them, so they find no recipe.
const COMMON = new Set(
  stemsOf(
    "connection link port router route service traffic bandwidth prefix subnet direct take put bring move end out off " +
      "away only over fail cost back limit aws azure google gcp oracle oci expressroute fastconnect interconnect",
  ),
);

const ASKS_TO_READ =
  /^(who|which|why|is|are|was|were|did|does|has|show|list|what|when|where|price|quote|how (many|much))\b/;
// These begin like a read, and ask how to do something.
const ASKS_HOW =
  /^(is (it possible|there (a|any|some) way)|are you able|what('s| is) the (\w+ )?way|what (do|should) (i|we)|where do (i|we))\b/;
// The words inside a name such as dc-backup-1 say nothing about the job.
const RESOURCE_NAME = /\b[a-z]\w*(-\w+)*-(\d+|pri|sec)\b/g;

const KEYWORDS = RECIPES.map((recipe) => ({
  recipe,
  stems: stemsOf(`${recipe.name} ${recipe.askedAs}`).filter((stem) => !COMMON.has(stem)),
  leaning: stemsOf(LEANING[recipe.name] ?? ""),
}));

/** The recipes that a plain question may be asking for, best first. */
export function recipesFor(question: string): Recipe[] {
  const text = question.trim().toLowerCase().replaceAll("’", "'").replace(RESOURCE_NAME, "it");
  if (ASKS_TO_READ.test(text) && !ASKS_HOW.test(text)) return [];
  const asked = stemsOf(text);
  const scored = KEYWORDS.map(({ recipe, stems, leaning }) => {
    const met = (CUES[recipe.name] ?? []).filter(({ said }) => said.every((pattern) => pattern.test(text)));
    const hasKeyword = stems.some((stem) => asked.includes(stem));
    const lean = LEANING_WEIGHT * leaning.filter((stem) => asked.includes(stem)).length;
    return { recipe, score: Number(hasKeyword) + lean + sum(met.map(({ weight }) => weight)) };
  });
  return scored
    .filter(({ score }) => score > LEAST_SCORE)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_FOUND)
    .map(({ recipe }) => recipe);
}
