import type { Recipe } from "./recipe.ts";

export const RECIPES: Recipe[] = [];

export const recipeNamed = (name: string) => RECIPES.find((recipe) => recipe.name === name);
