import type { VNode } from "preact";
import type { AgentSummary } from "../../core/wire/report.ts";
import { formatValue } from "./format.ts";

/** What a body's mind is pursuing, doing and attending to. */
export function AgentSection({ summary }: { summary: AgentSummary }): VNode {
  const { mind, status, goals, actions, subscriptions } = summary;
  const attending = subscriptions.map(({ concept }) => concept);
  const indent = (depth: number): { marginLeft: string } => ({ marginLeft: `${10 * depth}px` });
  return (
    <section>
      <h3>Mind</h3>
      <p>
        {mind ?? "None"} <span class={`chip ${status}`}>{status}</span>
      </p>
      <h3>Goals</h3>
      {goals.length === 0 && <p class="note">None</p>}
      <ol class="tree">{goals.map((goal, index) => <li key={index}>{goal.name}</li>)}</ol>
      <h3>Actions</h3>
      {actions.length === 0 && <p class="note">None</p>}
      <ol class="tree">
        {actions.map(({ concept, args, state, depth }, index) => {
          const given = Object.entries(args).filter(([, value]) => formatValue(value) !== formatValue(null));
          return (
            <li key={index} style={indent(depth)}>
              <b>{concept}</b> <span class="chip">{state}</span>
              {given.length > 0 && <div class="note">{formatValue(Object.fromEntries(given))}</div>}
            </li>
          );
        })}
      </ol>
      <h3>Attending to</h3>
      {attending.length === 0 && <p class="note">Nothing</p>}
      <p class="chips">{[...new Set(attending)].map((name) => <span key={name} class="chip">{name}</span>)}</p>
    </section>
  );
}
