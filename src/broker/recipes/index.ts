import type { Recipe } from "./recipe.ts";
import { TRAFFIC_DRAIN } from "./traffic-drain.ts";
import { UNDO } from "./undo.ts";

export const RECIPES: Recipe[] = [TRAFFIC_DRAIN, UNDO];

export const recipeNamed = (name: string) => RECIPES.find((recipe) => recipe.name === name);
