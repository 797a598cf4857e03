import { expect } from "vitest";
import { brokerSetup } from "../support/broker.ts";
import type { ServerOptions } from "../support/harness.ts";

/** The broker on a simulator, with each call as `(changeType, spec)`. */
export async function changeSetup(options?: ServerOptions, simulatorOptions?: Parameters<typeof brokerSetup>[1]) {
  const broker = await brokerSetup(options, simulatorOptions);
  const { simulator, forms } = broker;
  const propose = (change_type: string, spec: any) => broker.propose({ change_type, spec });
  return {
    ...broker,
    ids: simulator.ids,
    estate: simulator.estate,
    propose,
    /** Makes the change, and gives the proposal, the form's text and the body that Fabric received. */
    async make(change_type: string, spec: any) {
      const proposal = await propose(change_type, spec);
      const outcome = await broker.confirm(proposal);
      expect(outcome, JSON.stringify(outcome)).toMatchObject({ executed: true });
      return { proposal, outcome, form: forms.at(-1).message as string, sent: simulator.writes().at(-1)!.body as any };
    },
    /** The refusal of a proposal, as text. */
    refusal: async (change_type: string, spec: any) =>
      JSON.stringify(await broker.refused("fabric_propose_change", { change_type, spec })),
  };
}
