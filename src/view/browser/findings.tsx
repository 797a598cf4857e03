import { useContext } from "preact/hooks";
import { isRecord } from "../../util/json.ts";
import type { ViewFinding, ViewState } from "../data.ts";
import { titleOf } from "../wording.ts";
import { ViewContext } from "./context.ts";
import { isWhole } from "./estate-index.ts";
import { Dot, Pending, Rows, Whereabouts } from "./rows.tsx";

const SEVERITIES = { critical: "danger", warning: "warning", info: "neutral" };
const DOTS: Record<ViewFinding["severity"], ViewState> = { critical: "fault", warning: "warning", info: "inactive" };

const SHOWN_ELSEWHERE = ["resource", "bandwidth_mbps", "p95_percent", "peak_percent", "drops", "busier"];

function inWords(value: unknown): string {
  if (Array.isArray(value)) return value.map(inWords).join("; ");
  if (isRecord(value) && value.uuid && value.name) return String(value.name);
  if (isRecord(value))
    return Object.entries(value)
      .map(([name, part]) => `${name.replaceAll("_", " ")}: ${inWords(part)}`)
      .join(", ");
  return value === true ? "yes" : value === false ? "no" : String(value ?? "unknown");
}

export function FindingNote({ finding: { severity, kind, evidence, next } }: { finding: ViewFinding }) {
  const facts = Object.entries(evidence).filter(([name]) => !SHOWN_ELSEWHERE.includes(name));
  return (
    <div class={`note ${SEVERITIES[severity]}`}>
      <h3>
        {titleOf(kind)} <small>{severity}</small>
      </h3>
      {next && <p>{next}</p>}
      <dl>
        {facts.map(([name, value]) => (
          <div key={name}>
            <dt>{titleOf(name)}</dt>
            <dd>
              <bdi>{inWords(value)}</bdi>
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

function FindingRow({ finding }: { finding: ViewFinding }) {
  const { estate, select } = useContext(ViewContext);
  const item = estate.items.get(finding.about);
  const head = (
    <>
      <Dot tone={DOTS[finding.severity]} />
      <bdi class="name">{finding.name}</bdi>
      <span class="side">{titleOf(finding.kind)}</span>
    </>
  );
  // A service token is not on the map, so its finding opens in place.
  if (!item)
    return (
      <details>
        <summary class={`row ${DOTS[finding.severity]}`}>{head}</summary>
        <FindingNote finding={finding} />
      </details>
    );
  return (
    <button type="button" class={`row ${DOTS[finding.severity]}`} onClick={() => select([item])}>
      {head}
      <small>
        <Whereabouts item={item} />
      </small>
    </button>
  );
}

export function Findings() {
  const { estate, replies } = useContext(ViewContext);
  const hasAll = replies.map && isWhole(replies.map);
  return (
    <>
      <Pending reply={replies.map} what="the estate's health" />
      {estate.findings.length === 0 && (
        <p class="empty">{hasAll ? "The health check found nothing." : "Nothing was found in what has been read."}</p>
      )}
      {Object.keys(SEVERITIES).map((severity) => {
        const own = estate.findings.filter((finding) => finding.severity === severity);
        return (
          own.length > 0 && (
            <section key={severity}>
              <h2 class="heading">
                {severity} <span>{own.length}</span>
              </h2>
              <Rows of={own}>{(finding) => <FindingRow finding={finding} />}</Rows>
            </section>
          )
        );
      })}
    </>
  );
}
