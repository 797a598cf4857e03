import { expect, test } from "vitest";
import { recipeSetup } from "../broker/recipes/upkeep.ts";

test("under a cost limit alerts_ensure is refused, with the cause and the ways forward", async () => {
  const env = { EQUINIX_MCP_MAX_MONTHLY_COST: "1000000 USD" };
  const { refusal, sent } = await recipeSetup("alerts_ensure", undefined, { env });
  const { error, message, next_step } = await refusal({ percent: 80 });
  expect([error, sent()]).toEqual(["refused_by_guard_rail", []]);
  expect(message).toMatch(/has no price\. Fabric's price search does not cover streams.*EQUINIX_MCP_MAX_MONTHLY_COST/);
  expect(next_step).toMatch(/^A higher limit would not let it pass\..*Equinix portal.*unset the limit/);
});
