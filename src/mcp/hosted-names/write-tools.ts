import * as z from "zod";
import { changeTypeNamed } from "../../broker/propose/change-types.ts";
import { accessTo } from "../../change/change-type.ts";
import { merged } from "../../change/field-map.ts";
import { rawBody } from "../../change/raw-body.ts";
import { cloudKeysRefused, parseSpec } from "../../change/spec.ts";
import { API_FAMILIES, type ApiFamily } from "../../policy/toolsets.ts";
import { badArgument } from "../../query/columns.ts";
import type { JsonRecord } from "../../util/json.ts";
import { publishedSchema } from "../../util/published-schema.ts";
import { parseArguments } from "../parse-arguments.ts";
import { defineTool, type Tool } from "../tool.ts";
import { proposeChange } from "../tools/broker.ts";
import { titleOf } from "./read-names.ts";
import { NAMED_WRITES, type NamedWrite, UPDATE_TYPES } from "./write-names.ts";

function namedWrite(family: ApiFamily, name: string, { change, arguments: taken, fixed = {} }: NamedWrite): Tool {
  const type = changeTypeNamed(change);
  if (!type) throw new Error(`${name} names no change type.`);
  const keeps = name.startsWith("replace_") ? " What is left out is kept." : "";
  return defineTool({
    name,
    title: titleOf(name),
    description: `${type.summary}${keeps} Only proposes it, as ${change}; fabric_confirm_change asks a person.`,
    effect: "propose",
    access: accessTo(type).map(({ toolsets, level }) => ({ toolsets: [family, ...toolsets], level })),
    input: z.strictObject(
      Object.fromEntries(Object.entries(taken).map(([argument, { schema }]) => [argument, schema])),
    ),
    run(given: JsonRecord, context) {
      // What no spec may hold, such as a cloud key, is refused as that and not as a field without a place.
      const input = parseSpec(change, rawBody, given);
      const parts = Object.entries(taken).map(([argument, { spec }]) => spec(input[argument] as never));
      return proposeChange(change, parts.reduce(merged, fixed) as JsonRecord, context);
    },
  });
}

/** `aws_keys` has its own refusal, whatever comes with it, so the arguments are only checked after that. */
function withUpdateTypes(tool: Tool): Tool {
  const publishedInput = publishedSchema(tool.input);
  return {
    ...tool,
    publishedInput,
    input: z.looseObject({}),
    run(given: JsonRecord, context) {
      if (given.update_type === "aws_keys") throw cloudKeysRefused();
      const input = parseArguments(tool, publishedInput, given);
      const expected = Object.keys(UPDATE_TYPES[String(input.update_type)] ?? {});
      const values = Object.keys(input).filter((name) => name !== "connection_uuid" && name !== "update_type");
      if (String(values.sort()) !== String([...expected].sort()))
        throw badArgument(`update_type ${input.update_type} takes ${expected.join(", ")} and no other value.`);
      return tool.run(input, context);
    },
  };
}

export const tools: Tool[] = API_FAMILIES.flatMap((family) =>
  Object.entries(NAMED_WRITES[family] ?? {}).map(([name, declared]) => {
    const tool = namedWrite(family, name, declared);
    return "update_type" in declared.arguments ? withUpdateTypes(tool) : tool;
  }),
);
