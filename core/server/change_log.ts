import type { EntityRecord } from "../ontology/concept.ts";
import type { Json } from "../basics/json.ts";
import type { Change, Store } from "../wire/store.ts";
import type { Frame, Pose } from "../wire/viewer_frames.ts";
import type { ChangesMessage, Numbered } from "../wire/viewer_messages.ts";
import { isPoseField, poseOf } from "../wire/viewer_pose.ts";

interface Entry {
  serial: number;
  entity: EntityRecord;
  /** The value of `moves` when its pose last changed. */
  movedAt: number;
}

/** Follows one run's store, and boils any number of ticks down to what a viewer has yet to hear. */
export class ChangeLog {
  /** Counts changes of pose. */
  moves = 0;
  readonly stop: () => void;
  #nextSerial = 0;
  readonly #entries = new Map<string, Entry>();
  readonly #removed = new Set<string>();
  readonly #added = new Set<Entry>();
  readonly #set = new Map<string, Record<string, Json>>();

  constructor(private readonly store: Store, readonly epoch: number) {
    for (const entity of store.entities()) this.#enter(entity);
    this.stop = store.listen((change, entity) => this.#note(change, entity));
  }

  entities(): Numbered[] {
    return [...this.#entries.values()].map(numbered);
  }

  /** What has changed since the last call, poses apart; null if nothing has. */
  takeChanges(): ChangesMessage | null {
    if (this.#removed.size + this.#added.size + this.#set.size === 0) return null;
    const changes = { removed: [...this.#removed], added: [...this.#added].map(numbered), set: [...this.#set] };
    for (const pending of [this.#removed, this.#added, this.#set]) pending.clear();
    return { type: "changes", ...changes };
  }

  /** The poses that have changed since `moves` had this value. */
  frameSince(moves: number): Frame {
    const poses: [number, Pose][] = [];
    for (const { serial, entity, movedAt } of this.#entries.values()) {
      if (movedAt > moves) poses.push([serial, poseOf(this.store.ontology.get(entity.concept), entity)]);
    }
    return { epoch: this.epoch, poses };
  }

  #enter(entity: EntityRecord): Entry {
    const entry = { serial: this.#nextSerial++, entity, movedAt: 0 };
    this.#entries.set(entity.id, entry);
    return entry;
  }

  #note(change: Change, entity: EntityRecord): void {
    if (change[0] === "add") return void this.#added.add(this.#enter(entity));
    const entry = this.#entries.get(entity.id)!;
    if (change[0] === "remove") {
      this.#entries.delete(entity.id);
      this.#set.delete(entity.id);
      if (!this.#added.delete(entry)) this.#removed.add(entity.id);
      return;
    }
    const concept = this.store.ontology.get(entity.concept);
    for (const name in change[2]) {
      if (isPoseField(concept, name)) entry.movedAt = ++this.moves;
      else this.#set.set(entity.id, { ...this.#set.get(entity.id), [name]: change[2][name] });
    }
  }
}

function numbered({ serial, entity }: Entry): Numbered {
  return [serial, entity];
}
