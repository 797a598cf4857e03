import { useContext } from "preact/hooks";
import type { ViewCost } from "../data.ts";
import { ViewContext } from "./context.ts";
import { counted, money, number } from "./format.ts";
import { Pending, Rows } from "./rows.tsx";

const itemsIn = ({ items, unpriced }: ViewCost) =>
  `${counted(items, "item")}${unpriced ? `, ${number(unpriced)} with no price` : ""}`;

/** Monthly cost by project. Currencies are never added up, so a bar is a share of its own currency's total. */
export function CostList() {
  const { replies, setQuery } = useContext(ViewContext);
  const cost = replies.cost?.part;
  if (!cost) return <Pending reply={replies.cost} what="prices" />;
  const totalOf = (currency: string) => cost.totals.find((total) => total.currency === currency)?.monthly || 1;
  return (
    <>
      <Pending reply={replies.cost} what="prices" />
      <div class="total">
        <small>
          {cost.isComplete ? "A month" : "A month, at least"} · {itemsIn(cost)}
        </small>
        {cost.totals.map((total) => (
          <strong key={total.currency}>{money(total)}</strong>
        ))}
        {cost.totals.length === 0 && <strong>{cost.isComplete ? "Nothing is billed" : "Unknown"}</strong>}
      </div>
      <h2 class="heading">By project</h2>
      <Rows of={cost.projects}>
        {({ project, ...own }) => (
          <button type="button" class="row project" disabled={!project} onClick={() => setQuery(`project:${project}`)}>
            <bdi class="name">{project ?? "No project"}</bdi>
            <span class="side">{itemsIn(own)}</span>
            {own.totals.map((total) => (
              <span key={total.currency} class="share">
                <span class="meter" aria-hidden="true">
                  <span style={{ width: `${(100 * total.monthly) / totalOf(total.currency)}%` }} />
                </span>
                <span>
                  {own.isComplete ? "" : "≥ "}
                  {money(total)}
                </span>
              </span>
            ))}
            {own.totals.length === 0 && <span class="share">Unknown</span>}
          </button>
        )}
      </Rows>
      <p class="caption">A bar is the project's share of that currency. {cost.note}</p>
    </>
  );
}
