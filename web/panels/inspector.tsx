import type { VNode } from "preact";
import type { FieldSpec } from "../../core/ontology/field.ts";
import type { Json } from "../../core/ontology/json.ts";
import { nameOf } from "../model/replica.ts";
import type { ViewerState } from "../model/viewer_state.ts";
import { AgentSection } from "./agent_section.tsx";
import { CommandButton } from "./command_button.tsx";
import { formatValue } from "./format.ts";
import type { PanelProps } from "./top_bar.tsx";

/** The selected entity. Its rows come from the ontology, so any concept gets them. */
export function Inspector({ state, commands }: PanelProps): VNode | null {
  const shown = state.world.value?.get(state.selected.value);
  if (!shown) return null;
  const { entity, concept } = shown;
  return (
    <aside class="card inspector" aria-label="Selection" data-revision={state.revision.value}>
      <header>
        <h2>{nameOf(entity)}</h2>
        <span class="chip" title={concept.lineage.join(" › ")}>{concept.name}</span>
        <CommandButton command={commands.deselect} icon="close" />
      </header>
      <p class="note">{concept.doc}</p>
      {state.summary && <AgentSection summary={state.summary} />}
      <h3>Fields</h3>
      <dl>
        <div>
          <dt>id</dt>
          <dd>{entity.id}</dd>
        </div>
        {Object.entries(concept.fields).map(([name, spec]) => (
          <div key={name} title={spec.doc}>
            <dt class={spec.doc ? "documented" : undefined}>{name}</dt>
            <dd data-field={name}>{fieldValue(state, spec, entity[name] ?? null)}</dd>
          </div>
        ))}
      </dl>
    </aside>
  );
}

function fieldValue(state: ViewerState, spec: FieldSpec, value: Json): VNode | string {
  if (spec.type === "ref" && typeof value === "string" && state.world.value?.get(value)) {
    return <button type="button" class="ref" onClick={() => state.selected.value = value}>{value}</button>;
  }
  const unit = spec.unit ?? (spec.type === "position" || spec.type === "size" ? "m" : undefined);
  return (
    <>{formatValue(value)}{unit && value !== null && <span class="unit">{unit === "°" ? unit : ` ${unit}`}</span>}</>
  );
}
