import { Failure } from "../util/failure.ts";
import type { Toolset } from "./toolsets.ts";

/** Weakest first. Each includes those before it. */
export const LEVELS = ["fabricViewer", "fabricOperator", "fabricManager"] as const;
export type Level = (typeof LEVELS)[number];

export interface Access {
  toolsets: ReadonlySet<Toolset>;
  level: Level;
}

/** One way to be allowed something: all of these toolsets on, and at least this level. */
export interface Requirement {
  toolsets: readonly Toolset[];
  level: Level;
}

export function reaches(level: Level, needed: Level): boolean {
  return LEVELS.indexOf(level) >= LEVELS.indexOf(needed);
}

function switchedOn(access: Access, ways: readonly Requirement[]): Requirement[] {
  return ways.filter((way) => way.toolsets.every((toolset) => access.toolsets.has(toolset)));
}

/** The one access decision, for listing, calling and hinting alike. */
export function allows(access: Access, ways: readonly Requirement[]): boolean {
  return switchedOn(access, ways).some((way) => reaches(access.level, way.level));
}

/** The lowest level at which the toolsets that are on would be enough. */
function levelNeeded(access: Access, ways: readonly Requirement[]): Level | undefined {
  return LEVELS.find((level) => switchedOn(access, ways).some((way) => way.level === level));
}

function toolsetsNeeded(ways: readonly Requirement[]): string {
  const fewest = Math.min(...ways.map((way) => way.toolsets.length));
  const choices = new Set(ways.filter((way) => way.toolsets.length === fewest).map((way) => way.toolsets.join(",")));
  return [...choices].join(" or ");
}

/** What a caller that `allows` refuses would need, in a few words. */
export function shortfall(access: Access, ways: readonly Requirement[]): string {
  const level = levelNeeded(access, ways);
  return level ? `the level ${level}` : `the ${toolsetsNeeded(ways)} toolset`;
}

/** Names the control behind a refusal by `allows`. */
export function refusal(access: Access, what: string, ways: readonly Requirement[]): Failure {
  const needed = levelNeeded(access, ways);
  if (needed) {
    return new Failure("refused_by_level", `${what} needs the level ${needed}, and this client has ${access.level}.`, {
      next: "A person can sign in again and pick that level, as far as the operator's EQUINIX_MCP_LEVEL allows.",
    });
  }
  return new Failure("refused_by_toolset", `${what} is in a toolset that is switched off.`, {
    next: `The operator can add ${toolsetsNeeded(ways)} to EQUINIX_MCP_TOOLSETS.`,
  });
}

/** The levels that make a difference on a server with these toolsets and this upper bound. */
export function levelsInUse({ toolsets, level: bound }: Access): Level[] {
  const any = (...names: Toolset[]) => names.some((name) => toolsets.has(name));
  // `operate` holds orders too, such as a creation retry.
  const used = {
    fabricViewer: true,
    fabricOperator: any("probe", "operate"),
    fabricManager: any("mutate", "operate", "provision"),
  };
  return LEVELS.filter((level) => used[level] && reaches(bound, level));
}
