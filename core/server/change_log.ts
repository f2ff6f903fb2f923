import type { EntityRecord } from "../ontology/concept.ts";
import type { Json, JsonMap } from "../basics/json.ts";
import type { Change, Store } from "../wire/store.ts";
import type { ChangesMessage, Numbered } from "../wire/viewer_messages.ts";
import { isPoseField } from "../wire/viewer_pose.ts";
import { type Posed, PoseTable } from "./pose_table.ts";

/** Follows one run's store, and boils any number of ticks down to what a viewer has yet to hear. */
export class ChangeLog {
  readonly poses = new PoseTable();
  readonly stop: () => void;
  readonly #removed = new Set<string>();
  readonly #added = new Set<Posed>();
  readonly #set = new Map<string, Record<string, Json>>();

  constructor(private readonly store: Store) {
    for (const entity of store.entities()) this.#enter(entity);
    this.stop = store.listen((change, entity) => this.#note(change, entity), { moves: false });
  }

  entities(): Numbered[] {
    return Array.from(this.poses.all(), numbered);
  }

  /** What has changed since the last call, poses apart; null if nothing has. */
  takeChanges(): ChangesMessage | null {
    if (this.#removed.size + this.#added.size + this.#set.size === 0) return null;
    const changes = { removed: [...this.#removed], added: [...this.#added].map(numbered), set: [...this.#set] };
    for (const pending of [this.#removed, this.#added, this.#set]) pending.clear();
    return { type: "changes", ...changes };
  }

  #enter(entity: EntityRecord): Posed {
    return this.poses.add(entity, this.store.ontology.get(entity.concept));
  }

  #note(change: Change, entity: EntityRecord): void {
    if (change[0] === "add") this.#added.add(this.#enter(entity));
    else if (change[0] === "set") this.#noteValues(entity, change[2]);
    else {
      const entry = this.poses.get(entity.id)!;
      this.poses.remove(entry);
      this.#set.delete(entity.id);
      if (!this.#added.delete(entry)) this.#removed.add(entity.id);
    }
  }

  #noteValues({ id, concept }: EntityRecord, values: JsonMap): void {
    const kind = this.store.ontology.get(concept);
    for (const name in values) {
      if (!isPoseField(kind, name)) this.#set.set(id, { ...this.#set.get(id), [name]: values[name] });
    }
  }
}

function numbered({ serial, entity }: Posed): Numbered {
  return [serial, entity];
}
