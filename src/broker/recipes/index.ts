import { CLOUD_CONNECT } from "./cloud-connect/index.ts";
import type { Recipe } from "./recipe.ts";
import { TRAFFIC_DRAIN } from "./traffic-drain.ts";
import { UNDO } from "./undo.ts";

export const RECIPES: Recipe[] = [CLOUD_CONNECT, TRAFFIC_DRAIN, UNDO];

export const recipeNamed = (name: string) => RECIPES.find((recipe) => recipe.name === name);
