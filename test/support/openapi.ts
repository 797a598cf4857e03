import { Ajv2019 } from "ajv/dist/2019.js";
import {
  contentSchema,
  type DocumentedOperation,
  documentedOperations,
  querySchema,
  resolved,
} from "../../scripts/catalogue/documents.ts";
import type { LoggedRequest } from "../../src/simulator/index.ts";

const DIRECTORY = process.env.FABRIC_OPENAPI_DIR;

/** Suites that need Equinix's API documents skip when this is false. */
export const HAS_DOCUMENTS = Boolean(DIRECTORY);

let loaded: DocumentedOperation[] | undefined;

/** Every operation in the documents, with their known defects mended. */
export function operations(): DocumentedOperation[] {
  loaded ??= documentedOperations(DIRECTORY!);
  return loaded;
}

function hasFields(document: any, node: any): boolean {
  const schema: any = resolved(document, node);
  if (schema.additionalProperties) return false;
  return (
    !!schema.properties || [...(schema.allOf ?? []), ...(schema.anyOf ?? [])].some((part) => hasFields(document, part))
  );
}

/** The schema as JSON Schema. The documents allow any further field; a request of ours must have none. */
function strict(document: any, node: any, isWhole: boolean): any {
  const { nullable: _, discriminator: __, example: ___, ...schema } = node;
  if (schema.$ref) schema.$ref = `document#/$defs/${schema.$ref.split("/").at(-1)}`;
  if (schema.items) schema.items = strict(document, schema.items, true);
  if (typeof schema.additionalProperties === "object") delete schema.additionalProperties;
  if (schema.allOf) schema.allOf = schema.allOf.map((part: any) => strict(document, part, false));
  if (schema.anyOf) schema.anyOf = schema.anyOf.map((part: any) => strict(document, part, !schema.properties));
  if (schema.properties) {
    const fields = Object.entries(schema.properties).map(([name, child]) => [name, strict(document, child, true)]);
    schema.properties = Object.fromEntries(fields);
  }
  if (!isWhole || !hasFields(document, node)) return schema;
  return { ...schema, unevaluatedProperties: false };
}

const ajvs = new Map<string, Ajv2019>();
const validators = new Map<string, any>();

function problemsIn(operation: DocumentedOperation, part: "query" | "body", schema: any, value: unknown): string[] {
  const document: any = operation.document;
  const key = `${document.info.title} ${part}`;
  if (!ajvs.has(key)) {
    // A query arrives as text.
    const coerceTypes = part === "query" && "array";
    const ajv = new Ajv2019({
      strict: false,
      allErrors: true,
      validateFormats: false,
      validateSchema: false,
      coerceTypes,
    });
    const schemas = Object.entries(document.components?.schemas ?? {});
    const $defs = Object.fromEntries(schemas.map(([name, node]) => [name, strict(document, node, false)]));
    ajvs.set(key, ajv.addSchema({ $defs }, "document"));
  }
  const name = `${operation.id} ${part}`;
  if (!validators.has(name)) validators.set(name, ajvs.get(key)!.compile(strict(document, schema, true)));
  const validate = validators.get(name);
  if (validate(value)) return [];
  return validate.errors.map(
    (error: any) => `${name}${error.instancePath} ${error.message} ${JSON.stringify(error.params)}`,
  );
}

export function bodyProblems(operationId: string, body: unknown): string[] {
  const operation = operations().find(({ id }) => id === operationId)!;
  const schema = contentSchema(operation.document, operation.definition.requestBody);
  if (schema) return problemsIn(operation, "body", schema, body);
  return body === undefined ? [] : [`${operationId} takes no body`];
}

/** How a request that the simulator logged departs from the documents: its method, path, query, media type or body. */
export function contractProblems(request: LoggedRequest): string[] {
  if (request.operation === "token") return [];
  const fits = ({ method, path }: DocumentedOperation) =>
    method === request.method && new RegExp(`^${path.replace(/\{\w+\}/g, "[^/]+")}$`).test(request.path);
  const placeholders = ({ path }: DocumentedOperation) => path.split("{").length;
  const [operation] = operations()
    .filter(fits)
    .sort((a, b) => placeholders(a) - placeholders(b));
  if (!operation) return [`${request.method} ${request.path} is in no document`];

  const mediaTypes = Object.keys(resolved(operation.document, operation.definition.requestBody).content ?? {});
  const mediaType = request.headers["content-type"] ?? "";
  const query: Record<string, unknown> = { ...request.query };
  for (const { name, explode } of operation.parameters as any[]) {
    if (explode === false && name in query) query[name] = request.query[name]!.split(",");
  }
  return [
    ...(mediaTypes.length && !mediaTypes.includes(mediaType) ? [`${operation.id} does not take ${mediaType}`] : []),
    ...problemsIn(operation, "query", querySchema(operation), query),
    ...bodyProblems(operation.id, request.rawBody ? request.body : undefined),
  ];
}

export interface Example {
  operation: string;
  name: string;
  body: any;
}

function examplesIn({ id, document }: DocumentedOperation, message: unknown): Example[] {
  const { content = {}, examples = {} }: any = resolved(document, message);
  const inContent = Object.values(content).flatMap((media: any) => [
    ...Object.entries(media.examples ?? {}).map(([name, example]) => [name, resolved(document, example).value]),
    ...(media.example ? [["example", media.example]] : []),
  ]);
  return [...inContent, ...Object.entries(examples)].map(([name, body]) => ({
    operation: id,
    name,
    body: structuredClone(body),
  }));
}

/** Every example reply in the documents, errors included. */
export function exampleReplies(): (Example & { status: number })[] {
  return operations().flatMap((operation) =>
    Object.entries(operation.definition.responses ?? {}).flatMap(([status, response]) =>
      examplesIn(operation, response).map((example) => ({ ...example, status: Number(status) })),
    ),
  );
}

export function exampleRequests(): Example[] {
  return operations().flatMap((operation) => examplesIn(operation, operation.definition.requestBody));
}
