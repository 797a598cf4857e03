import type { Handler } from "../operations/handlers.ts";
import { OPERATIONS } from "../operations/index.ts";
import { type CollectionName, isCollectionName } from "../state/kinds.ts";

export interface Parameter {
  name: string;
  /** Where its value is looked up. */
  collection?: CollectionName;
}

export interface Route {
  operation: string;
  method: string;
  segments: (string | Parameter)[];
  handler: Handler;
}

function parseSegment(segment: string): string | Parameter {
  if (!segment.startsWith("{")) return segment;
  const [name = "", collection] = segment.slice(1, -1).split(":");
  if (collection === undefined || isCollectionName(collection)) return { name, collection };
  throw new Error(`The route parameter ${segment} names no collection`);
}

export const ROUTES: Route[] = Object.entries(OPERATIONS).map(([operation, [method, path, handler]]) => {
  const fullPath = path.startsWith("/") ? path : `/fabric/v4/${path}`;
  return { operation, method, segments: fullPath.split("/").map(parseSegment), handler };
});

export const parametersOf = (route: Route): Parameter[] => route.segments.filter((part) => typeof part !== "string");

/** Literal segments win, as at Fabric: a stream "asset" called `subscriptions` is a subscription. */
const MOST_LITERAL_FIRST = ROUTES.toSorted((a, b) => parametersOf(a).length - parametersOf(b).length);

export function findRoute(method: string, path: string): { route: Route; params: Record<string, string> } | undefined {
  const parts = path.split("/");
  const route = MOST_LITERAL_FIRST.find(
    ({ method: routeMethod, segments }) =>
      routeMethod === method &&
      segments.length === parts.length &&
      segments.every((segment, index) => (typeof segment === "string" ? segment === parts[index] : parts[index])),
  );
  if (!route) return undefined;
  const params: Record<string, string> = {};
  route.segments.forEach((segment, index) => {
    if (typeof segment !== "string") params[segment.name] = parts[index] ?? "";
  });
  return { route, params };
}
