import type * as z from "zod";
import type { Call } from "../fabric/catalogue.ts";
import type { Level, Requirement } from "../policy/access.ts";
import type { Price } from "../pricing/price.ts";
import type { Pricer } from "../pricing/pricer.ts";
import type { Estate } from "../query/estate.ts";
import type { JsonRecord } from "../util/json.ts";
import type { Path } from "../util/paths.ts";
import type { Alteration } from "./alteration.ts";

export interface CompileContext {
  /** Masked and project-checked. Inside a plan it also shows what the earlier steps will have made. */
  estate: Estate;
  /** With secrets and no project check, so read the same thing through `estate` too. Only for a replace or a comparison. */
  readRaw(call: Call): Promise<{ body: unknown; etag?: string }>;
  /** When the change was proposed. It is compiled again just before it is sent, and must come out the same. */
  now: number;
}

/** What leads the form, where a host shows only three short lines. Names are as Fabric has them, not yet quoted. */
export interface Headline {
  /** The words that lead up to the name, such as `Order 500 Mbps connection` or `Resize`. */
  action: string;
  /** The name of what is made or changed. */
  name?: string;
  /** Such as `from 1000 to 2000 Mbps`. */
  afterName?: string;
  /** A connection's A and Z ends, by name. */
  ends?: [string, string];
  /** The person's own port, router or other end that an order is on, and its project. An order need not name one. */
  on?: { noun: string; projectId: string };
}

/** What a person is told beside the exact fields. Put names through `quoted`. */
export interface Explanation {
  /** Without one, `changeTitle` makes a title from the kind of change, its target and the fields that move. */
  headline?: Headline;
  effects?: string[];
  /** A warning from `compile` that is new when the change is about to be sent stops it. */
  warnings?: string[];
}

export interface Compiled extends Explanation {
  /** May hold service token handles where Fabric takes a token's UUID. */
  call: Call;
  /** What it acts on, in a few words, such as `connection "dc-to-aws"`. */
  target: string;
  /** The project of everything that it touches; `undefined` for one that cannot be established. */
  projects: (string | undefined)[];
  /** The local checks that passed, in plain words. A check that fails throws `checkFailed`. */
  checks?: string[];
  /** The fields that change, under their spec names. Equal values are refused as a no-op; a moved `before` is not sent. */
  before?: JsonRecord;
  after?: JsonRecord;
  /** Values of `before` and `after` as a person reads them, where a field's name does not give its unit. */
  inWords?: Record<"before" | "after", Record<string, string>>;
  /** Other facts that its price or its wording rests on. Like `before`, they must not have moved when it is sent. */
  restsOn?: JsonRecord;
  /** How it alters the network. Its risk is worked out from these. */
  alters?: Alteration[];
  /** Places in the body that hold a secret carried over from the resource as it is. */
  kept?: Path[];
  /** For a change that can need more than its type does, such as an action that orders something. */
  level?: Level;
  termMonths?: number;
  /** Present if the change can cost money, even when no price can be had. Runs beside the dry run. */
  price?(pricer: Pricer): Promise<Price>;
  /** Look-ups that the request does not depend on, so that they can run beside the dry run. */
  explain?(): Promise<Explanation>;
}

export interface ChangeType<Name extends string = string, Spec extends z.ZodType<JsonRecord> = z.ZodType<JsonRecord>> {
  name: Name;
  summary: string;
  /** Singular and snake_case, as results name it. */
  resource: string;
  kind: "create" | "update" | "attach" | "detach" | "action";
  /** A create that the `mutate` toolset allows, as well as `provision`. */
  inMutate?: boolean;
  spec: Spec;
  example: z.input<Spec>;
  /** What `fabric_describe` adds to the schema and the example. */
  notes?: string[];
  compile(spec: z.output<Spec>, context: CompileContext): Compiled | Promise<Compiled>;
}

export function defineChange<const Name extends string, Spec extends z.ZodType<JsonRecord>>(
  change: ChangeType<Name, Spec>,
): ChangeType<Name, Spec> {
  return change;
}

/** The spec of the change type with this name, among some declarations. */
export type SpecOf<Declared extends ChangeType, Name extends Declared["name"]> = z.input<
  Extract<Declared, { name: Name }>["spec"]
>;

export const MUTATE: Requirement = { toolsets: ["mutate"], level: "fabricManager" };
export const OPERATE: Requirement = { toolsets: ["operate"], level: "fabricOperator" };
export const PROVISION: Requirement = { toolsets: ["provision"], level: "fabricManager" };

/** The ways to be allowed a change of this type. */
export function accessTo({ kind, inMutate }: ChangeType, level?: Level): Requirement[] {
  if (kind !== "create") return [{ ...OPERATE, level: level ?? OPERATE.level }];
  return inMutate ? [MUTATE, PROVISION] : [PROVISION];
}
