import type { Frame, Pose } from "../wire/viewer_frames.ts";
import { type AreaOfInterest, OUTSIDE } from "./area_of_interest.ts";
import { PoseRows } from "./pose_rows.ts";
import type { Posed, PoseTable } from "./pose_table.ts";

/** What a browser has been told of one entity. */
interface Told {
  serial: number;
  /** It was told to hide it. Otherwise it was sent the pose after so many `moves`, at this `time`. */
  hidden: boolean;
  moves: number;
  time: number;
}

/** Works out what one browser is drawing, by the same dead reckoning, and corrects it where that would show. */
export class PoseSender {
  readonly #sent = new PoseRows();
  /** By row. */
  readonly #told: (Told | undefined)[] = [];
  #lastTime = NaN;

  constructor(private readonly table: PoseTable, private readonly epoch: number) {}

  /** The next frame, or null if it would change nothing. With no area, everything is sent exactly. */
  frame(time: number, area: AreaOfInterest | null): Frame | null {
    const { entries, rows } = this.table;
    const exact = Array.from(area?.exact ?? [], (id) => this.table.get(id));
    const poses: [number, Pose][] = [];
    const hidden: number[] = [];
    let reckoning = false;
    for (let row = 0; row < entries.length; row++) {
      const entry = entries[row];
      // Until it moves, an entity is where the news of it said.
      if (!entry || entry.moves === 0) continue;
      const told = this.#told[row]?.serial === entry.serial ? this.#told[row] : undefined;
      const drawn = told !== undefined && !told.hidden;
      const reckoned = drawn && this.#sent.isMoving(row);
      if (drawn && !reckoned && told.moves === entry.moves) continue;
      const tolerance = area && entry.roams && !exact.includes(entry)
        ? area.toleranceAt(rows.coordinate(row, 0), rows.coordinate(row, 1), rows.coordinate(row, 2))
        : 0;
      if (tolerance === OUTSIDE) {
        if (!told?.hidden) hidden.push(this.#tell(entry, time, true));
      } else if (!drawn || this.#sent.strays(row, time - told.time, rows, tolerance)) {
        poses.push([this.#tell(entry, time, false), entry.pose]);
        this.#sent.copy(row, rows);
      } else reckoning ||= reckoned;
    }
    const isNews = poses.length + hidden.length > 0 || (reckoning && time !== this.#lastTime);
    this.#lastTime = time;
    return isNews ? { epoch: this.epoch, time, poses, hidden } : null;
  }

  #tell({ row, serial, moves }: Posed, time: number, hidden: boolean): number {
    while (this.#told.length < row) this.#told.push(undefined);
    this.#told[row] = { serial, hidden, moves, time };
    return serial;
  }
}
