import { useContext } from "preact/hooks";
import { ViewContext } from "./context.ts";
import { isWhole } from "./estate-index.ts";
import { counted, moment, number } from "./format.ts";
import { HEALTH, tonesIn } from "./lens.ts";

/** The estate in a few words. It says that all is up only if all was read. */
function Verdict({ showTraffic }: { showTraffic(): void }) {
  const { estate, replies, setQuery } = useContext(ViewContext);
  const tones = tonesIn([...estate.items.values()], HEALTH);
  const troubles = tones.filter(({ state }) => ["fault", "warning", "unknown"].includes(state));
  const { readings = [] } = replies.traffic?.part ?? {};
  const hot = readings.filter(({ load }) => load === "hot").length;
  const warned = readings.filter(({ id, load }) => load !== "hot" && estate.trafficWarnings.has(id)).length;
  const unfinished = [replies.map, replies.traffic].filter((reply) => reply && !isWhole(reply));
  const isSound = unfinished.length + troubles.length + hot + warned === 0;
  return (
    <p class="verdict">
      {troubles.map(({ state, count }) => (
        <button
          key={state}
          type="button"
          class={`badge ${state}`}
          onClick={() => setQuery(`is:${HEALTH.names[state]}`)}
        >
          {number(count)} {HEALTH.names[state]}
        </button>
      ))}
      {hot > 0 && (
        <button type="button" class="badge fault" onClick={showTraffic}>
          {number(hot)} hot
        </button>
      )}
      {warned > 0 && (
        <button type="button" class="badge warning" onClick={showTraffic}>
          {number(warned)} with a traffic warning
        </button>
      )}
      {unfinished.length > 0 && (
        <span class="badge unknown">
          {unfinished.some((reply) => reply?.progress) ? "Still reading" : "Not all was read"}
        </span>
      )}
      {isSound && tones.length > 0 && <span class="badge up">No fault found</span>}
    </p>
  );
}

/** What could not be read, in whichever part. */
export function Gaps() {
  const all = Object.values(useContext(ViewContext).replies);
  const [gaps = [], notes = []] = (["gaps", "notes"] as const).map((list) => [
    ...new Set(all.flatMap((reply) => reply[list])),
  ]);
  if (gaps.length + notes.length === 0) return null;
  return (
    <details class={`gaps ${gaps.length ? "warning" : "neutral"}`}>
      <summary>{gaps.length ? `Partial: ${gaps[0]}` : notes[0]}</summary>
      <ul>
        {[...gaps, ...notes].map((text) => (
          <li key={text}>{text}</li>
        ))}
      </ul>
    </details>
  );
}

export function Header({ showTraffic }: { showTraffic(): void }) {
  const { estate, replies, host } = useContext(ViewContext);
  const { asOf, simulated } = replies.map ?? {};
  const facts = [
    counted(estate.links.length, "connection"),
    counted(estate.metros.length, "metro"),
    asOf && `as of ${moment(asOf)}`,
  ];
  return (
    <header class="top">
      <div>
        <h1>
          <bdi>{estate.scope.join(" · ") || "Fabric estate"}</bdi>
        </h1>
        <small>
          {simulated && <b>Practice data · </b>}
          {facts.filter(Boolean).join(" · ")}
        </small>
      </div>
      <Verdict showTraffic={showTraffic} />
      {host && (
        <div class="actions">
          <button type="button" onClick={host.refresh}>
            Refresh
          </button>
          {host.toggleFullScreen && (
            <button type="button" onClick={host.toggleFullScreen}>
              {host.isFullScreen ? "Shrink" : "Full screen"}
            </button>
          )}
        </div>
      )}
    </header>
  );
}
