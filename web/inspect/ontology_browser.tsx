import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type Concept, KINDS } from "../../core/ontology/concept.ts";
import type { Ontology } from "../../core/ontology/ontology.ts";
import type { ViewerState } from "../model/viewer_state.ts";
import { ConceptPage } from "./concept_page.tsx";

const MAX_LISTED = 500;
const INDENT = "\u00a0\u00a0\u00a0";
const HEADINGS = { entity: "Entities", event: "Events", action: "Actions", act: "Acts", protocol: "Protocols" };

/** Every concept of the run, as a searchable tree beside the page of the chosen one. */
export function OntologyBrowser({ state }: { state: ViewerState }): VNode {
  const { ontology } = state.world.value!.store;
  const [search, setSearch] = useState("");
  const [chosen, choose] = useState(state.world.value!.get(state.selected.peek())?.concept.name ?? "Body");
  const tree = useMemo(() => inTreeOrder(ontology), [ontology]);
  const wanted = search.trim().toLowerCase();
  const listed = tree.filter(({ concept: { name, doc } }) => `${name} ${doc}`.toLowerCase().includes(wanted))
    .slice(0, MAX_LISTED);
  return (
    <div class="ontology">
      <nav>
        <input
          type="search"
          aria-label="Search concepts"
          placeholder={`Search ${tree.length} concepts`}
          value={search}
          onInput={({ currentTarget }) => setSearch(currentTarget.value)}
        />
        <select
          size={2}
          aria-label="Concepts"
          value={chosen}
          onChange={({ currentTarget }) => choose(currentTarget.value)}
        >
          {KINDS.filter((kind) => listed.some(({ concept }) => concept.kind === kind)).map((kind) => (
            <optgroup key={kind} label={HEADINGS[kind]}>
              {listed.filter(({ concept }) =>
                concept.kind === kind
              ).map(({ concept: { name }, depth }) => (
                <option key={name} value={name}>{INDENT.repeat(wanted ? 0 : depth)}{name}</option>
              ))}
            </optgroup>
          ))}
        </select>
      </nav>
      {ontology.has(chosen) && (
        <ConceptPage key={chosen} ontology={ontology} concept={ontology.get(chosen)} onChoose={choose} />
      )}
    </div>
  );
}

/** A concept with several parents is listed under the first. */
function inTreeOrder(ontology: Ontology): { concept: Concept; depth: number }[] {
  const children = Map.groupBy(ontology.all(), ({ parents }): string | undefined => parents[0]);
  const below = (parent: string | undefined, depth: number): { concept: Concept; depth: number }[] =>
    (children.get(parent) ?? []).toSorted((a, b) => a.name.localeCompare(b.name))
      .flatMap((concept) => [{ concept, depth }, ...below(concept.name, depth + 1)]);
  return below(undefined, 0);
}
