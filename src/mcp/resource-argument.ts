import * as z from "zod";
import { RESOURCE_NAMES } from "../resources/index.ts";
import { didYouMean } from "../util/did-you-mean.ts";

export const resource = z.enum(RESOURCE_NAMES, {
  error: ({ input }) =>
    `must be one of ${RESOURCE_NAMES.join(", ")}.${typeof input === "string" ? didYouMean(input, RESOURCE_NAMES) : ""}`,
});
