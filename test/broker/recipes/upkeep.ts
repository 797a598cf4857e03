import { encode } from "gpt-tokenizer";
import { expect } from "vitest";
import { insightSetup } from "../../insight/support.ts";
import { brokerOptions, withBroker } from "../../support/broker.ts";
import { ended } from "../plan/plans.ts";

export const tokensOf = (result: any) => encode(JSON.stringify(result)).length;

/** A simulator and a client that can propose one recipe. */
export async function recipeSetup(change_type: string, simulatorOptions?: any, options?: any) {
  const setup = withBroker(await insightSetup(simulatorOptions, brokerOptions(options)));
  const propose = (spec: any) => setup.propose({ change_type, spec });
  const refusal = (spec: any) => setup.refused("fabric_propose_change", { change_type, spec });

  /** One proposal and one approval, in few tokens from the description to the outcome. It gives the proposal. */
  async function run(spec: any) {
    const asked = setup.forms.length;
    const proposal = await propose(spec);
    const confirmed = await setup.confirm(proposal);
    const status = await ended(setup, confirmed);
    expect(status.state, JSON.stringify(status)).toBe("executed");
    expect(setup.forms).toHaveLength(asked + 1);
    const described = await setup.call("fabric_describe", { topic: change_type });
    const outcomes = confirmed.state === "sending" ? [confirmed, status] : [confirmed];
    expect(tokensOf([described, proposal, outcomes])).toBeLessThan(2500);
    return proposal;
  }
  const sent = () => setup.simulator.writes().map(({ operation }: any) => operation);
  return { ...setup, propose, refusal, run, sent };
}
