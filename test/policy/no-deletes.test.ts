import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { assertAllowed } from "../../src/policy/allowed-writes.ts";
import { CHANGE_TYPES } from "../../src/resources/change-types.ts";
import { at } from "../../src/util/json.ts";
import { leavesOf } from "../../src/util/walk-json.ts";
import { changeSetup } from "../resources/support.ts";
import { workingChange } from "../resources/working-specs.ts";
import { ACCEPT } from "../support/harness.ts";

const DELETING_ACTIONS = [
  "CONNECTION_DELETION_ACCEPTANCE",
  "CONNECTION_DELETION_RETRY",
  "CONNECTION_CREATION_REJECTION",
  "CONNECTION_REJECTION_ACCEPTANCE",
  "CONNECTION_UPDATE_REJECTION",
  "CANCEL_EVPL_VC_DRAFT_ORDERS",
];
const DETACHMENTS = [
  /^\/fabric\/v4\/connections\/[\w-]+\/route(Filters|Aggregations)\/[\w-]+$/,
  /^\/fabric\/v4\/appLinks\/[\w-]+\/app(Domains|Services)\/[\w-]+$/,
  /^\/fabric\/v4\/streams\/[\w-]+\/(ports|connections|routers|metros|organizations|projects|networkEdgeDevices|companyProfiles)\/[\w-]+$/,
];

/** Judges a request by what Fabric would do with it, with no help from the product's own list. */
function destroys({ method, path, body }: any): boolean {
  if (method === "DELETE") return !DETACHMENTS.some((pattern) => pattern.test(path));
  if (method !== "GET" && path.endsWith("/actions")) return /DELET|CANCEL|REJECT/i.test(JSON.stringify(body.type));
  const empties = ({ op, value }: any) =>
    !["add", "replace"].includes(op) || [undefined, "null", "[]", "{}"].includes(JSON.stringify(value));
  return method === "PATCH" && body.some(empties);
}

const MEMBERS = [
  ["ports"],
  ["metros"],
  ["physicalPorts"],
  ["sourceDomains"],
  ["source", "ipSubnets"],
  ["routingProtocol", "customerRoutes"],
  ["resourceSelector", "include"],
];

/** Every living resource, and every member of its lists. Attachments are not resources. */
function everythingIn(estate: any): string[] {
  const collections = Object.entries<any>(estate).filter(
    ([name, rows]) => Array.isArray(rows) && !/Attachments$|^streamAssets$|hanges$|vents$/.test(name),
  );
  return collections.flatMap(([name, rows]) =>
    rows
      .filter(
        (row: any) => !/DEPROVISION|DELETE|CANCELLED|REJECTED/.test(`${row.state} ${row.operation?.equinixStatus}`),
      )
      .flatMap((row: any) => {
        const members = MEMBERS.flatMap((path) => [at(row, ...path) ?? []].flat()).map(
          (each: any) => each.uuid ?? each.code ?? each.ipBlock?.uuid ?? each,
        );
        return ["", ...members].map((member) => `${name} ${row.uuid ?? row.code} ${member}`);
      }),
  );
}

type Edit = (spec: any) => unknown;

const LISTS = ["/ports", "/metros", "/sourceDomains", "/source/ipSubnets", "/routingProtocol/customerRoutes"];
const REMOVING_PATCHES = LISTS.flatMap((path) => [
  { op: "remove", path, value: ["example.com"] },
  { op: "replace", path, value: [] },
  { op: "replace", path, value: ["example.net"] },
]);

/** Each known way to ask for a removal that this spec has the fields for. */
function removalsFor({ ids }: any, working: any, fields: string[]): Edit[] {
  const bodies = Array.isArray(working.body)
    ? REMOVING_PATCHES.map((patch) => [patch])
    : [{ ports: [] }, { metros: [] }, { ports: [{ type: "XF_PORT", uuid: ids.port }] }];
  return [
    ...DELETING_ACTIONS.map((type) => ({ type })),
    ...bodies.map((body) => ({ body })),
    { asset_type: "subscriptions", asset_uuid: ids.streamSubscription },
    { asset_type: "alertRules", asset_uuid: ids.alertRule },
    { asset_type: "metros", asset_uuid: `../subscriptions/${ids.streamSubscription}` },
    { assets: [{ type: "connections", uuid: ids.secondRouterConnection }] },
  ]
    .filter((extra) => Object.keys(extra).every((name) => fields.includes(name)))
    .map((extra) => (spec) => Object.assign(spec, structuredClone(extra)));
}

/** Puts a value that suggests a removal, another resource's id or any word at some place in a spec. */
function randomEdit({ ids }: any): fc.Arbitrary<Edit> {
  const values = fc.oneof(
    fc.constantFrom<any>(...DELETING_ACTIONS, "remove", "move", "subscriptions", "..", [], {}, null, false, 0),
    fc.constantFrom<any>(...REMOVING_PATCHES, ...LISTS, "/state", "DELETED"),
    fc.constantFrom(
      ids.streamSubscription,
      ids.alertRule,
      ids.routerConnection,
      ids.routeFilterRule,
      ids.bgpProtocol,
      ids.port,
    ),
    fc.stringMatching(/^[a-z]{3,12}$/),
  );
  return fc.tuple(fc.nat(), fc.nat(2), values).map(([pick, up, value]) => (spec: any) => {
    const places = [...leavesOf(spec)].map(([path]) => path);
    const path = places[pick % places.length]!;
    const place = path.slice(0, Math.max(1, path.length - up));
    (at(spec, ...place.slice(0, -1)) as any)[place.at(-1)!] = structuredClone(value);
  });
}

const ANSWERS = [
  ACCEPT,
  ACCEPT,
  { action: "decline" },
  { action: "cancel" },
  { action: "accept", content: { confirm: false } },
];

describe("whatever the spec", () => {
  it.each(CHANGE_TYPES)("$name removes nothing, and writes nothing unaccepted", async ({ name, spec: schema }) => {
    let answer: any;
    const { simulator, attempt, confirm } = await changeSetup({ onForm: () => answer });
    const working = workingChange(simulator, name);
    const existing = everythingIn(simulator.estate);
    const removals = removalsFor(simulator, working.spec, Object.keys((schema as any).shape));
    const edit = fc.oneof(
      { arbitrary: randomEdit(simulator), weight: 3 },
      fc.constantFrom<Edit>(() => {}, ...removals),
    );

    const run = async (chosen: Edit[], given: any) => {
      answer = given;
      const spec = structuredClone(working.spec);
      for (const apply of chosen) apply(spec);
      const written = simulator.writes().length;
      const proposal = await attempt("fabric_propose_change", { change_type: name, spec });
      expect(JSON.stringify(proposal)).not.toContain("internal_error");
      expect(simulator.writes()).toHaveLength(written);
      if (!proposal.isError) await confirm(proposal);
      expect(simulator.writes().length - written).toBeLessThanOrEqual(answer === ACCEPT ? 1 : 0);
    };
    await run([], ANSWERS[2]);
    for (const removal of removals) await run([removal], ACCEPT);
    await fc.assert(
      fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 2 }), fc.constantFrom(...ANSWERS), run),
      {
        seed: 5,
        numRuns: 25,
        endOnFailure: true,
      },
    );
    await run([], ACCEPT);

    expect(simulator.writes().length).toBeGreaterThan(0);
    expect(simulator.requests.filter(destroys)).toEqual([]);
    const left = new Set(everythingIn(simulator.estate));
    expect(existing.filter((each) => !left.has(each))).toEqual([]);
  });
});

describe("refused before any write", () => {
  it.each(DELETING_ACTIONS)("the action %s", async (type) => {
    const { ids, refusal, simulator } = await changeSetup();
    expect(await refusal("connection_action", { uuid: ids.routerConnection, type })).toContain(
      "which this server never does",
    );
    expect(() => assertAllowed({ operation: "createConnectionAction", body: { type } })).toThrow("never deletes");
    expect(simulator.requests.filter(({ operation }) => operation !== "token")).toEqual([]);
  });

  it("a patch that removes or empties, by change type or hosted name", async () => {
    const { ids, refusal, refused, simulator } = await changeSetup({
      env: { EQUINIX_MCP_TOOLSETS: "operate,networks" },
    });
    const route = `/routingProtocol/customerRoutes[@.ipBlock.uuid=${ids.ipBlock}]`;
    for (const [type, uuid, patch] of [
      ["internet_access_update", ids.internetAccess, { op: "remove", path: route }],
      [
        "app_subscription_update",
        ids.appSubscription,
        { op: "remove", path: "/source/ipSubnets", value: ["10.10.0.0/16"] },
      ],
      [
        "app_subscription_update",
        ids.appSubscription,
        { op: "replace", path: "/source/ipSubnets", value: ["10.9.0.0/16"] },
      ],
      ["app_service_update", ids.appService, { op: "add", path: "/sourceDomains", value: [] }],
      ["service_profile_update", ids.ownProfile, { op: "replace", path: "/ports", value: [] }],
      ["service_profile_update", ids.ownProfile, { op: "replace", path: "/description", value: null }],
    ] as const)
      expect(await refusal(type, { uuid, body: [patch] })).toContain("refused_by_policy");
    const operations = [{ op: "remove", path: "/notifications" }];
    expect(JSON.stringify(await refused("update_network", { network_uuid: ids.networks.IPWAN, operations }))).toContain(
      "refused_by_policy",
    );
    expect(simulator.requests.filter(({ operation }) => operation !== "token")).toEqual([]);
  });

  it("a stream asset that names a subscription or an alert rule", async () => {
    const { ids, refusal, simulator } = await changeSetup();
    for (const [asset_type, asset_uuid] of [
      ["subscriptions", ids.streamSubscription],
      ["alertRules", ids.alertRule],
      ["metros", `../subscriptions/${ids.streamSubscription}`],
    ])
      for (const type of ["stream_asset_detach", "stream_asset_attach"])
        expect(await refusal(type, { stream_uuid: ids.stream, asset_type, asset_uuid })).toContain("invalid_spec");
    expect(simulator.requests.filter(({ operation }) => operation !== "token")).toEqual([]);
  });

  it("a removal by another name", async () => {
    const { ids, estate, refusal } = await changeSetup();
    estate.update("ports", ids.port, { lagEnabled: true, physicalPorts: [{}, {}] });
    for (const [type, spec] of [
      ["service_profile_replace", { uuid: ids.ownProfile, body: { ports: [{ type: "XF_PORT", uuid: ids.port }] } }],
      [
        "alert_rule_update",
        { stream_uuid: ids.stream, uuid: ids.alertRule, assets: [{ type: "connections", uuid: ids.routerConnection }] },
      ],
      ["service_token_update", { uuid: ids.zSideToken, expiration_date_time: "2020-01-01T00:00:00Z" }],
      ["port_update", { uuid: ids.port, lag_enabled: false }],
    ] as const)
      expect(await refusal(type, spec)).toContain("refused_by_policy");
  });
});
