import { ALERTS_ENSURE } from "./alerts-ensure.ts";
import { CLOUD_CONNECT } from "./cloud-connect/index.ts";
import type { Recipe } from "./recipe.ts";
import { ROUTES_ALLOW } from "./routes-allow.ts";
import { SERVICE_UPGRADE } from "./service-upgrade.ts";
import { TRAFFIC_DRAIN } from "./traffic-drain.ts";
import { UNDO } from "./undo.ts";

export const RECIPES: Recipe[] = [CLOUD_CONNECT, SERVICE_UPGRADE, TRAFFIC_DRAIN, ALERTS_ENSURE, ROUTES_ALLOW, UNDO];

export const recipeNamed = (name: string) => RECIPES.find((recipe) => recipe.name === name);
