import { RECIPES } from "../../broker/recipes/index.ts";
import type { Recipe } from "../../broker/recipes/recipe.ts";
import { keywordSearch, stemsOf } from "./keyword-index.ts";

const MOST_FOUND = 2;

// Questions about anything have these words, a provider's name among them, so they find no recipe.
const COMMON = new Set(
  stemsOf(
    "connection link port router route service traffic bandwidth prefix subnet direct take put bring move end out off " +
      "away only over fail cost back limit aws azure google gcp oracle oci expressroute fastconnect interconnect",
  ),
);

/** Words for what a question says in figures, or in a phrase whose words mean little apart. */
const SPELLED_OUT: [RegExp, string][] = [
  [/\d\s*%/, "percent"],
  [/[\d:]\/\d|\bprefix[- ]list|\bdefault route|\bonly\b.*\b(send|learn|receive|see)/, "cidr"],
  [/\b(un-drain|re-enable|(cancel|end|stop) the drain)/, "undrain revert"],
  [/\bpaged\b|\bpage (me|us|the)\b/, "alert"],
  [/\b(link|join|order|connectivity)\b.*\b(to|with) (aws|amazon|azure|microsoft|google|gcp|oracle|oci|ibm)\b/, "ramp"],
  [/\bto \d+(\.\d+)? ?[gm]|\b(more|less|extra|out of) (bandwidth|capacity|room)\b|\btoo (small|big|slow)\b/, "resize"],
  [/\b(tell (me|us)|know|ping me|heads[- ]up)\b.*\b(when|if|before)\b/, "alert"],
  [
    /\btraffic\b.*\b(off|away|onto|to the (backup|secondary|other))\b|\bout of service\b|\bfail\b.*\bover\b|\bcost out\b/,
    "drain",
  ],
  [
    /\b(put|bring|go|change|switch|back)\b.*\b(back|out)\b|\b(maintenance|window|work) is (over|done|finished)\b/,
    "undo revert",
  ],
  [/\bconnect\b|\bhook\b.*\bup\b|\bpeer with\b/, "ramp"],
  [
    /\b(new|order|need|want|get|add|buy|(set|stand|spin) up|build|provision)\b.*\b((links?|circuits?|connections?|connectivity|pair) (\w+ ){0,3}(in)?to|hosted connection|expressroute|fastconnect|interconnect)\b(?! \d)/,
    "ramp",
  ],
];

const ASKS_TO_READ = /^(who|which|why|is|are|was|did|show|list|what|how (many|much))\b/i;

const search = keywordSearch(RECIPES.map((recipe) => ({ name: recipe.name, about: recipe.askedAs, recipe })));

/** The recipes that a plain question may be asking for, best first. */
export function recipesFor(question: string): Recipe[] {
  if (ASKS_TO_READ.test(question.trim())) return [];
  const spelled = SPELLED_OUT.flatMap(([said, words]) => (said.test(question.toLowerCase()) ? words : []));
  const telling = [question, ...spelled]
    .flatMap((text) => text.split(/[^a-z0-9]+/i))
    .filter((word) => stemsOf(word).some((stem) => !COMMON.has(stem)));
  return search(telling.join(" "))
    .slice(0, MOST_FOUND)
    .map(({ recipe }) => recipe);
}
