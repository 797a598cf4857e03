import type { Simulator } from "../../src/simulator/index.ts";
import { tokenHandle } from "../../src/util/ids.ts";
import { type Change, spare, workingChange } from "../resources/working-specs.ts";
import { exampleWith, NETWORK } from "../support/broker.ts";
import { GIVEN_SECRET as SECRET } from "./working-calls.ts";

// As in a real password. JSON spells it differently, so an echo of the request does too.
const WITH_QUOTE = `pass"word-${SECRET}`;

const SINKS = [
  { type: "SLACK", uri: `https://hooks.example.com/${SECRET}` },
  { type: "SPLUNK_HEC", uri: "https://splunk.example.com", credential: { type: "ACCESS_TOKEN", accessToken: SECRET } },
  { type: "PAGERDUTY", host: "events.example.com", credential: { type: "INTEGRATION_KEY", integrationKey: SECRET } },
  {
    type: "DATADOG",
    host: "metrics.example.com",
    credential: { type: "API_KEY", apiKey: SECRET },
    settings: { applicationKey: `${SECRET}-2` },
  },
  {
    type: "SERVICENOW",
    host: "desk.example.com",
    credential: { type: "USERNAME_PASSWORD", username: "noc", password: WITH_QUOTE },
  },
];

function connection(name: string, vlan_tag: number, z_side: object): Change {
  const { a_side } = exampleWith({}).spec;
  return exampleWith({ name, a_side: { ...a_side, link_protocol: { type: "dot1q", vlan_tag } }, z_side });
}

/** Changes that send Fabric a secret, in each field that takes one. */
export function changesWithSecrets(simulator: Simulator): Change[] {
  const { ids } = simulator;
  const edited = (name: string, edit: (spec: any) => unknown) => {
    const change = workingChange(simulator, name);
    edit(change.spec);
    return change;
  };
  // Each on a stream of its own, since a stream holds only three.
  const subscription = (sink: object, name: string) =>
    edited("stream_subscription_create", (spec) =>
      Object.assign(spec, { stream_uuid: spare(simulator, "streams", {}), body: { ...spec.body, name, sink } }),
    );
  const provider = { ...exampleWith({}).spec.z_side, authentication_key: SECRET, seller_region: "us-east-1" };
  const bgp = { connection_uuid: ids.routerConnection, uuid: ids.bgpProtocol, bgp_auth_key: SECRET };
  const steps = [
    { id: "lan", ...NETWORK },
    { id: "cloud", ...connection("in-a-plan", 1704, provider) },
  ];
  return [
    connection("with-a-key", 1701, provider),
    connection("with-a-token", 1702, { service_token_uuid: tokenHandle(ids.zSideToken) }),
    { change_type: "routing_protocol_update", spec: bgp },
    edited("internet_access_create", ({ body }) => Object.assign(body.routingProtocol, { bgpAuthKey: SECRET })),
    ...SINKS.map((sink, index) => subscription(sink, `sink-${index}`)),
    edited("stream_subscription_update", (spec) => Object.assign(spec, { body: { sink: SINKS[1] } })),
    { change_type: "plan", spec: { steps } },
  ];
}

/** Changes that are refused with a secret in them. The refusal must not repeat it. */
export function refusedWithSecrets({ ids }: Simulator): Change[] {
  const bgp = { connection_uuid: ids.routerConnection, uuid: ids.bgpProtocol };
  const sink = (fields: object) => ({
    change_type: "stream_subscription_create",
    spec: { stream_uuid: ids.stream, body: { type: "STREAM_SUBSCRIPTION", name: "refused", sink: fields } },
  });
  return [
    exampleWith({ additionalInfo: [{ key: "secretKey", value: SECRET }] }),
    connection("in-a-list", 1705, { ...exampleWith({}).spec.z_side, authentication_key: [SECRET] }),
    { change_type: "routing_protocol_update", spec: { ...bgp, bgp_auth_key: `${SECRET}\u200b` } },
    { change_type: "routing_protocol_update", spec: { ...bgp, bgpAuthKey: SECRET } },
    sink({ type: "SLACK", uri: `https://hooks example.com/${SECRET}` }),
    sink({ type: "SPLUNK_HEC", uri: "https://splunk.example.com", credential: SECRET }),
  ];
}
