import { describe, expect, it } from "vitest";
import { changeSetup } from "./support.ts";
import { spare, workingChange } from "./working-specs.ts";

const EXACT = "Exactly what will be sent";
/** The part of the form that stands above the exact fields. */
const above = (form: string) => form.slice(0, form.indexOf(EXACT));

describe("the form", () => {
  it("gives before and after, the monthly difference and the term", async () => {
    const { ids, make } = await changeSetup();
    const { form, proposal } = await make("connection_update", { uuid: ids.routerConnection, bandwidth_mbps: 5000 });
    const { monthly_before, monthly_after, monthly_recurring } = proposal.price_context;
    expect(monthly_recurring).toBeGreaterThan(0);
    expect(monthly_recurring).toBeCloseTo(monthly_after - monthly_before);
    for (const words of [
      "bandwidth: 1,000 Mbps → 5,000 Mbps",
      `From ${monthly_before} to ${monthly_after} USD a month, an increase of ${monthly_recurring}`,
      'uneven: "prod-aws-pri" has 5000 Mbps, and "prod-aws-sec" has 1000 Mbps',
    ])
      expect(above(form)).toContain(words);
    const longer = await make("connection_update", { uuid: ids.routerConnection, term_months: 24 });
    for (const words of ["term: 1 month → 24 months", "Commits you to 24 months."])
      expect(above(longer.form)).toContain(words);
  });

  it("warns of an interruption, and says whether the partner takes over", async () => {
    const { ids, estate, make } = await changeSetup({}, { healthy: true });
    const reset = async () =>
      above(
        (
          await make("routing_protocol_action", {
            connection_uuid: ids.routerConnection,
            uuid: ids.bgpProtocol,
            type: "RESET_BGPIPV4",
          })
        ).form,
      );
    const form = await reset();
    expect(form).toContain('Traffic on connection "prod-aws-pri" can be interrupted');
    expect(form).toContain('CAUTION: Without "prod-aws-pri", "prod-aws-sec" is the only leg');

    const session = estate.under("routingProtocols", ids.secondRouterConnection).find(({ type }) => type === "BGP")!;
    estate.update("routingProtocols", session.uuid as string, {
      bgpIpv4: { operation: { operationalStatus: "DOWN" } },
    });
    expect(await reset()).toMatch(/^OUTAGE: .*"prod-aws-sec" does not carry them/s);
    estate.update("connections", ids.secondRouterConnection, { operation: { equinixStatus: "CANCELLED" } });
    expect(await reset()).toMatch(/^OUTAGE: .*over "prod-aws-pri"\. This lasts until/s);
  });

  it("warns of each other change that interrupts, and of none that does not", async () => {
    const { ids, propose } = await changeSetup();
    const bgp = { connection_uuid: ids.routerConnection, uuid: ids.bgpProtocol };
    const interrupts = async (type: string, spec: any) =>
      /can be interrupted|stays down|routes can leak/.test(JSON.stringify(await propose(type, spec)));
    expect(await interrupts("connection_update", { uuid: ids.redundantPair.primary, a_vlan_tag: 3001 })).toBe(true);
    expect(await interrupts("connection_update", { uuid: ids.redundantPair.primary, a_port_uuid: ids.port })).toBe(
      true,
    );
    expect(await interrupts("port_update", { uuid: ids.port, lag_enabled: true })).toBe(true);
    expect(await interrupts("routing_protocol_update", { ...bgp, ipv4: { enabled: false } })).toBe(true);
    expect(
      await interrupts("route_filter_detach", {
        connection_uuid: ids.routerConnection,
        route_filter_uuid: ids.routeFilter,
      }),
    ).toBe(true);
    expect(await interrupts("routing_protocol_action", { ...bgp, type: "CLEAR_BGPIPV4" })).toBe(false);
    expect(await interrupts("connection_update", { uuid: ids.routerConnection, name: "renamed" })).toBe(false);
  });

  it("no longer holds, and nothing is sent, if the partner goes down after the proposal", async () => {
    const { simulator, ids, estate, propose, confirm } = await changeSetup();
    const proposal = await propose("connection_update", { uuid: ids.redundantPair.primary, a_vlan_tag: 3001 });
    estate.update("connections", ids.redundantPair.secondary, { operation: { operationalStatus: "DOWN" } });
    expect(JSON.stringify(await confirm(proposal))).toContain("link down");
    expect(simulator.writes()).toEqual([]);
  });

  async function withFilter() {
    const setup = await changeSetup();
    const { simulator, ids, call, make } = setup;
    const path = `/fabric/v4/connections/${ids.routerConnection}/receivedRoutes/search`;
    const headers = { authorization: `Bearer ${simulator.issueToken()}`, "content-type": "application/json" };
    const { data }: any = await (await fetch(simulator.url + path, { method: "POST", headers, body: "{}" })).json();
    const received: string[] = data.map(({ prefix }: any) => prefix).filter((prefix: string) => !prefix.includes(":"));
    expect(received.length).toBeGreaterThan(2);
    const { outcome } = await make("route_filter_create", {
      type: "BGP_IPv4_PREFIX_FILTER",
      name: "partner",
      project_id: ids.projects.production,
    });
    const route_filter_uuid = outcome.result.uuid;
    const rule = await make("route_filter_rule_create", {
      route_filter_uuid,
      prefix: received[0],
      prefix_match: "exact",
    });
    const attach = { route_filter_uuid, connection_uuid: ids.routerConnection, direction: "INBOUND" };
    return { ...setup, call, received, attach, rule: { route_filter_uuid, uuid: rule.outcome.result.uuid } };
  }

  it("counts the prefixes that a filter keeps, names those it drops, and the connections that share it", async () => {
    const { ids, make, received, attach, rule } = await withFilter();
    await make("route_filter_attach", { ...attach, connection_uuid: ids.secondRouterConnection });
    const form = above((await make("route_filter_attach", attach)).form);
    expect(form).toContain(`1 kept, ${received.length - 1} dropped (${received.slice(1).join(", ")})`);
    expect(form).toContain('It is shared with connection "prod-aws-sec".');
    expect(form).toContain("accepts from the peer");
    expect(form).toContain("To undo it, propose route_filter_detach.");

    const edit = above((await make("route_filter_rule_update", { ...rule, prefix: received[1] })).form);
    expect(edit).toContain(`0 kept, 1 dropped (${received[0]}), 1 newly let through (${received[1]})`);
    expect(edit).toContain('shares the route filter "partner": connection "prod-aws-pri", connection "prod-aws-sec".');
  });

  it("no longer holds, and nothing is sent, if the filter's rules change after the proposal", async () => {
    const { estate, propose, confirm, attach, rule } = await withFilter();
    const proposal = await propose("route_filter_attach", attach);
    estate.update("routeFilterRules", rule.uuid, { prefix: "192.0.2.0/24" });
    expect(await confirm(proposal)).toMatchObject({ executed: false });
  });

  it.each(["edit, attach", "attach, edit"])(
    "refuses a plan whose own step would outdate its preview: %s",
    async (order) => {
      const { refused, attach, rule } = await withFilter();
      const specs: any = {
        edit: { change_type: "route_filter_rule_update", spec: { ...rule, prefix: "192.0.2.0/24" } },
        attach: { change_type: "route_filter_attach", spec: attach },
      };
      const spec = { steps: order.split(", ").map((id) => ({ id, ...specs[id] })) };
      expect((await refused("fabric_propose_change", { change_type: "plan", spec })).message).toContain("reworks step");
    },
  );

  it("says so when a filter is empty, or the routes cannot be read", async () => {
    const { simulator, ids, propose } = await changeSetup();
    const route_filter_uuid = spare(simulator, "routeFilters", { type: "BGP_IPv4_PREFIX_FILTER" });
    simulator.inject({ operation: "searchConnectionReceivedRoutes", status: 403 });
    const { warnings, impact, notes } = await propose("route_filter_attach", {
      route_filter_uuid,
      connection_uuid: ids.routerConnection,
      direction: "INBOUND",
    });
    expect(String(warnings)).toContain("no rules, so every IPv4 route");
    expect(JSON.stringify(impact)).toContain("UNKNOWN: Could not read the received routes");
    expect(String(notes)).not.toContain("kept");
  });

  it("names the outside host that a subscription sends to", async () => {
    const { ids, make, refusal } = await changeSetup();
    const to = (uri: string) => ({
      stream_uuid: ids.stream,
      body: { type: "STREAM_SUBSCRIPTION", name: "chat", sink: { type: "SLACK", uri } },
    });
    const { form, proposal } = await make(
      "stream_subscription_create",
      to("https://hooks.example.com@collector.example.net/private-path"),
    );
    expect(above(form)).toContain('sent outside Equinix, to "collector.example.net".');
    expect(JSON.stringify(proposal)).not.toContain("private-path");
    expect(await refusal("stream_subscription_create", to("https://hooks.example.com\\@example.net/"))).toContain(
      "not a usable address",
    );
  });

  it("gives a usage threshold as a share of the link, and a port's term", async () => {
    const { simulator, make } = await changeSetup();
    const formOf = async (name: string) => above((await make(name, workingChange(simulator, name).spec)).form);
    expect(await formOf("alert_rule_create")).toContain("The warning threshold is 800 Mbps, 80% of the 1000 Mbps");
    expect(await formOf("port_create")).toContain("Commits you to 12 months.");
  });
});
