import { useContext } from "preact/hooks";
import type { ViewTraffic } from "../data.ts";
import { titleOf } from "../wording.ts";
import { Chart } from "./chart.tsx";
import { ViewContext } from "./context.ts";
import type { Drawn } from "./estate-index.ts";
import { number, percent, shortSpeed, speed } from "./format.ts";
import { LOAD_TONES } from "./lens.ts";
import { Dot, Pending, Rows } from "./rows.tsx";

const NO_FIGURES = {
  unreadable: "Its traffic could not be read, so it is unknown.",
  other: "Fabric has no samples, which is not the same as no traffic.",
};

function TrafficRow({ item, reading, kinds }: { item: Drawn; reading: ViewTraffic; kinds: string[] }) {
  const { lens, select } = useContext(ViewContext);
  const [{ mbps }, { p95Mbps, peakMbps = 0, load }] = [item, reading];
  const widthOf = (used: number) => `${Math.min(100, (100 * used) / (mbps ?? 1))}%`;
  return (
    <button type="button" class={`row ${lens.toneOf(item)}`} onClick={() => select([item])}>
      <Dot tone={lens.toneOf(item)} />
      <bdi class="name">{item.name}</bdi>
      <span class="side">{lens.statusOf(item)}</span>
      {p95Mbps !== undefined && mbps && (
        <span class="meter" aria-hidden="true">
          <span class="peak" style={{ width: widthOf(peakMbps) }} />
          <span style={{ width: widthOf(p95Mbps) }} />
        </span>
      )}
      <small>
        {p95Mbps === undefined ? "Unknown" : speed(p95Mbps)} of {mbps ? speed(mbps) : "an unknown bandwidth"}
        {[...new Set([load, ...kinds])].map((kind) => kind !== "normal" && ` · ${titleOf(kind)}`)}
      </small>
    </button>
  );
}

/** Every connection and port: those with a finding first, and then the busiest. */
export function TrafficList() {
  const { estate, replies } = useContext(ViewContext);
  const { since, readings = [] } = replies.traffic?.part ?? {};
  const troubled = estate.trafficWarnings;
  const rows = readings.flatMap((reading) => {
    const item = estate.items.get(reading.id);
    return item ? { item, reading, kinds: troubled.get(item.id)?.map(({ kind }) => kind) ?? [] } : [];
  });
  const groups = {
    "With a finding": rows.filter(({ item }) => troubled.has(item.id)),
    "Busiest first": rows.filter(({ item }) => !troubled.has(item.id)),
  };
  return (
    <>
      <Pending reply={replies.traffic} what="traffic" />
      {since && (
        <p class="caption">
          The 95th percentile over <bdi>{since}</bdi> against bandwidth. The pale bar is the peak.
        </p>
      )}
      {Object.entries(groups).map(
        ([title, own]) =>
          own.length > 0 && (
            <section key={title}>
              <h2 class="heading">
                {title} <span>{number(own.length)}</span>
              </h2>
              <Rows of={own}>{(row) => <TrafficRow {...row} />}</Rows>
            </section>
          ),
      )}
    </>
  );
}

/** One link's reading, from the traffic of the whole estate if that has its chart, and otherwise from the host. */
export function useTrafficOf({ id }: Drawn) {
  const { estate, replies, host } = useContext(ViewContext);
  const known = estate.readings.get(id);
  const reply = host && known?.trend === undefined ? host.chartOf(id) : replies.traffic;
  const { readings, findings = [] } = reply?.part ?? {};
  return {
    reply,
    reading: readings?.find((reading) => reading.id === id) ?? known,
    findings: (known ? (replies.traffic?.part?.findings ?? []) : findings).filter(({ about }) => about === id),
  };
}

export function LinkTraffic({ item, reply, reading }: { item: Drawn } & ReturnType<typeof useTrafficOf>) {
  if (!reading)
    return reply?.part && !reply.progress ? (
      <p class="caption">Its traffic was not read.</p>
    ) : (
      <Pending reply={reply} what="traffic" />
    );
  const { p95Mbps, peakMbps, drops, errors, trend, load } = reading;
  if (p95Mbps === undefined || peakMbps === undefined)
    return <p class="caption">{NO_FIGURES[load === "unreadable" ? load : "other"]}</p>;
  const shareOf = (mbps: number) => (item.mbps ? percent(mbps / item.mbps) : "unknown");
  return (
    <>
      <dl class="figures">
        <div class={LOAD_TONES[load]}>
          <dt>p95 · {shortSpeed(p95Mbps)}</dt>
          <dd>{shareOf(p95Mbps)}</dd>
        </div>
        <div>
          <dt>Peak · {shortSpeed(peakMbps)}</dt>
          <dd>{shareOf(peakMbps)}</dd>
        </div>
        <div>
          <dt>Drops</dt>
          <dd>{drops === undefined ? "unknown" : number(drops)}</dd>
        </div>
        {Boolean(errors) && (
          <div>
            <dt>Errors</dt>
            <dd>{number(errors ?? 0)}</dd>
          </div>
        )}
      </dl>
      {trend ? (
        <Chart trend={trend} capacityMbps={item.mbps} />
      ) : trend === null ? (
        <p class="caption">Fabric has too few samples for a chart.</p>
      ) : reply?.part && !reply.progress ? (
        <p class="caption">This file has charts for the busiest links only. Export this link by name for its own.</p>
      ) : (
        <Pending reply={reply} what="its chart" />
      )}
    </>
  );
}
