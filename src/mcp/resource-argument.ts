import * as z from "zod";
import { GATHERED, RESOURCE_NAMES, SEARCHABLE_NAMES } from "../resources/index.ts";
import { didYouMean } from "../util/did-you-mean.ts";

const notAmong = (names: string[], input: unknown) =>
  `must be one of ${names.join(", ")}.${typeof input === "string" ? didYouMean(input, names) : ""}`;

export const resource = z.enum(SEARCHABLE_NAMES, { error: ({ input }) => notAmong(SEARCHABLE_NAMES, input) });

export const resourceWithId = z.enum(RESOURCE_NAMES, {
  error: ({ input }) =>
    GATHERED.some(({ name }) => name === input)
      ? `cannot be ${input}, which have no ids. List them with fabric_search, or get their connection.`
      : notAmong(RESOURCE_NAMES, input),
});
