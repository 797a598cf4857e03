import * as z from "zod";
import { type OperationId, operationOf } from "../../fabric/catalogue.ts";
import { PAGING } from "../../fabric/generated/paging.ts";
import type { Schema } from "../../fabric/schema-types.ts";
import { dereferenced, requestSchemasOf } from "../../fabric/schemas.ts";
import { text } from "../../insight/insight-tool.ts";
import { badArgument } from "../../query/columns.ts";
import { search } from "../../query/search/search.ts";
import { ASSET_TYPES } from "../../resources/streams/model.ts";
import { isRecord, type JsonRecord } from "../../util/json.ts";
import { summaryOf } from "../describe/notes.ts";
import { filterFactsOf } from "../describe/shapes.ts";
import { runningARead } from "../running-a-read.ts";
import { defineTool, type Tool } from "../tool.ts";
import { searchInWhole } from "../whole-search.ts";
import { NAMED_READ_LIST, ROUTE_SEARCHES, titleOf } from "./read-names.ts";

type Shape = Record<string, z.ZodType>;

const MOST_PROPERTIES_LISTED = 14;
const object = z.record(z.string(), z.unknown());
const page = { offset: z.int().min(0).optional(), limit: z.int().min(1).optional() };
const cursor = text.optional().describe("next_cursor of the last result");

export const snakeCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
export const idName = (parameter: string) => snakeCase(parameter).replace(/_id$/, "_uuid");

function queryArgument(declared: Schema): z.ZodType {
  const { type, enum: choices, items } = dereferenced(declared);
  if (items) return z.array(queryArgument(items));
  if (choices) return z.enum(choices.map(String));
  return type === "boolean" ? z.boolean() : type === "string" ? text : z.int();
}

function searchArguments(operation: OperationId): Shape {
  const facts = filterFactsOf(operation);
  if (!facts) return {};
  const listed = facts.properties.slice(0, MOST_PROPERTIES_LISTED).join(" ");
  const more = facts.properties.length > MOST_PROPERTIES_LISTED ? " and more" : "";
  return {
    filter: object.optional().describe(`{and: [{property, operator, values}]}${listed && `. On ${listed}${more}`}`),
    ...(facts.sortable && { sort: z.array(object).optional().describe("[{property, direction: ASC|DESC}]") }),
    ...(PAGING[operation] && { pagination: z.strictObject(page).optional() }),
    ...(operation === "searchCloudEvents" && { search_request: object.optional().describe("Or both of those in one") }),
  };
}

function bodyFrom(operation: OperationId, { filter, sort, pagination, search_request }: JsonRecord): unknown {
  if (search_request && (filter || pagination)) throw badArgument("Give search_request, or filter and pagination.");
  const order = Array.isArray(sort) && sort.length === 1 && filterFactsOf(operation)?.sortsOnOne ? sort[0] : sort;
  return isRecord(search_request) ? search_request : { filter, sort: order, pagination };
}

function namedRead({ name, family, operation, one, renamed = {} }: (typeof NAMED_READ_LIST)[number]): Tool {
  const { query, body } = requestSchemasOf(operation);
  const needed = operationOf(operation).parameters ?? {};
  const shape: Shape = {};
  const parameterOf = new Map<string, string>();
  const declare = (argument: string, parameter: string, schema: z.ZodType, isRequired = false) => {
    shape[argument] = isRequired ? schema : schema.optional();
    parameterOf.set(argument, parameter);
  };
  for (const [parameter, rule] of Object.entries(operationOf(one ?? operation).parameters ?? {})) {
    const schema = typeof rule === "string" ? text : z.enum(rule);
    declare(renamed[parameter] ?? idName(parameter), parameter, schema, parameter in needed);
  }
  for (const [parameter, schema] of Object.entries(query?.properties ?? {})) {
    if (body && parameter in page) continue;
    declare(snakeCase(parameter), parameter, queryArgument(schema), query?.required?.includes(parameter));
  }
  const isOne = /^get_(?!vlan)/.test(name);
  return defineTool({
    name,
    title: titleOf(name),
    description: summaryOf(operation),
    effect: "read",
    access: [{ toolsets: [family], level: "fabricViewer" }],
    input: z.strictObject({ ...shape, ...searchArguments(operation), ...(!isOne && { cursor }) }),
    ...runningARead((input: JsonRecord) => {
      const named = [...parameterOf].filter(([argument]) => input[argument] !== undefined);
      const given = Object.fromEntries(named.map(([argument, parameter]) => [parameter, input[argument]]));
      const narrows = one && Object.keys(operationOf(one).parameters ?? {}).every((parameter) => parameter in given);
      const whole = body ? { ...given, body: bodyFrom(operation, input) } : given;
      return [narrows ? one : operation, whole];
    }),
  });
}

type RouteSearch = JsonRecord & { route_type: keyof typeof ROUTE_SEARCHES };

const searchRoutes = defineTool({
  name: "search_routes",
  title: "Search routes",
  description:
    "A Cloud Router's route table, or the routes that one of its connections advertises or receives. Each is a snapshot that refresh_routes renews.",
  effect: "read",
  access: [{ toolsets: ["routers"], level: "fabricViewer" }],
  input: z.strictObject({
    route_type: z.enum(["active", "advertised", "received"]).default("active"),
    router_uuid: text.optional().describe("For active routes"),
    connection_uuid: text.optional().describe("For advertised or received routes"),
    ...searchArguments(ROUTE_SEARCHES.active),
    cursor,
  }),
  ...runningARead(({ route_type, router_uuid, connection_uuid, ...parts }: RouteSearch) => {
    const isActive = route_type === "active";
    if (!(isActive ? router_uuid : connection_uuid)) {
      throw badArgument(`${titleOf(route_type)} routes need ${isActive ? "router_uuid" : "connection_uuid"}.`);
    }
    if (isActive && connection_uuid) throw badArgument("connection_uuid needs route_type advertised or received.");
    const owner = isActive ? { routerId: router_uuid } : { connectionId: connection_uuid };
    const operation = ROUTE_SEARCHES[route_type];
    return [operation, { ...owner, body: bodyFrom(operation, parts) }];
  }),
});

// Fabric's documents have no operation for this, so it is a search of the stream's assets.
const listAssetsByType = defineTool({
  name: "list_stream_attached_assets_by_type",
  title: "List stream attached assets by type",
  description: "The assets of one type that are attached to a stream.",
  effect: "read",
  access: [{ toolsets: ["streams"], level: "fabricViewer" }],
  input: z.strictObject({ stream_uuid: text, asset: z.enum(Object.keys(ASSET_TYPES)), limit: page.limit, cursor }),
  run: ({ stream_uuid, asset, ...paging }, { estate }) =>
    search(estate, { resource: "stream_assets", where: { stream_uuid, asset_type: asset }, ...paging }),
  whole: ({ stream_uuid, asset, limit }) =>
    searchInWhole({ resource: "stream_assets", where: { stream_uuid, asset_type: asset }, limit }),
});

export const tools: Tool[] = [...NAMED_READ_LIST.map(namedRead), searchRoutes, listAssetsByType];
