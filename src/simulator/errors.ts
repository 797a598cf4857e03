import { randomUUID } from "node:crypto";
import { at } from "./json.ts";

export interface Reply {
  status: number;
  body?: unknown;
  headers?: Record<string, string>;
}

/** Thrown wherever Fabric would answer with an error. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    readonly reason: string,
    readonly property?: string,
  ) {
    super(reason);
  }

  toReply(correlationId: string = randomUUID()): Reply {
    const { status, code, reason, property } = this;
    const additionalInfo = [{ property, reason }];
    return { status, body: [{ errorCode: code, errorMessage: reason, correlationId, additionalInfo }] };
  }
}

/** Refuses the request with a 400 unless `condition` holds. */
export function demand(condition: unknown, property: string, reason: string, code = "EQ-3142501"): asserts condition {
  if (!condition) throw new Refusal(400, code, reason, property);
}

export function demandFields(body: unknown, pointers: readonly string[]): void {
  for (const pointer of pointers) {
    const value = at(body, pointer);
    demand(value !== undefined && value !== null && value !== "", pointer, "A required value is missing");
  }
}

export function demandOneOf(value: unknown, allowed: readonly unknown[], property: string, code?: string): void {
  if (!allowed.includes(value)) demand(false, property, `Must be one of ${allowed.join(", ")}`, code);
}

export function demandShortName(name: unknown, code?: string): void {
  demand(typeof name === "string" && name.length >= 3 && name.length <= 24, "/name", "Use 3 to 24 characters", code);
}
