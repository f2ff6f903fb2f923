import type { Concept, EntityRecord } from "../ontology/concept.ts";
import type { Pose } from "../wire/viewer_frames.ts";
import { poseReader } from "../wire/viewer_pose.ts";
import { PoseRows } from "./pose_rows.ts";

/** An entity's place in the table. */
export interface Posed {
  readonly serial: number;
  readonly row: number;
  readonly entity: EntityRecord;
  /** It is small and can move about. Anything else may reach into the picture from far outside it. */
  readonly roams: boolean;
  readonly read: (entity: EntityRecord) => Pose;
  pose: Pose;
  /** Counts the changes of its pose. */
  moves: number;
}

/** The true pose of every entity, read once a frame for all the browsers. It costs nothing while nobody watches. */
export class PoseTable {
  readonly rows = new PoseRows();
  /** By row. Rows are used again, and serial numbers are not. */
  readonly entries: (Posed | undefined)[] = [];
  readonly #byId = new Map<string, Posed>();
  readonly #freeRows: number[] = [];
  #nextSerial = 0;

  get(id: string): Posed | undefined {
    return this.#byId.get(id);
  }

  /** Oldest first. */
  all(): Iterable<Posed> {
    return this.#byId.values();
  }

  add(entity: EntityRecord, concept: Concept): Posed {
    const [row, read] = [this.#freeRows.pop() ?? this.entries.length, poseReader(concept)];
    const roams = concept.lineage.includes("Movable");
    const entry = { serial: this.#nextSerial++, row, entity, roams, read, pose: read(entity), moves: 0 };
    this.#byId.set(entity.id, this.entries[row] = entry);
    this.rows.write(row, entry.pose);
    return entry;
  }

  remove({ row, entity }: Posed): void {
    this.#byId.delete(entity.id);
    this.entries[row] = undefined;
    this.#freeRows.push(row);
  }

  /** Catches up with the entities. Their values are replaced and never written to, so identity shows a change. */
  refresh(): void {
    for (const entry of this.entries) {
      if (!entry) continue;
      const pose = entry.read(entry.entity), last = entry.pose;
      const placed = pose.at === last.at && pose.velocity === last.velocity;
      if (placed && pose.facing === last.facing && pose.gaze === last.gaze && pose.rotation === last.rotation) continue;
      entry.pose = pose;
      entry.moves++;
      this.rows.write(entry.row, pose);
    }
  }
}
