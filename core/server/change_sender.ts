import type { JsonMap } from "../basics/json.ts";
import type { ChangesMessage } from "../wire/viewer_messages.ts";
import { type AreaOfInterest, OUTSIDE } from "./area_of_interest.ts";
import type { Posed, PoseTable } from "./pose_table.ts";

/** Keeps from one browser the changes to what roams outside its area, and passes on the latest when that comes in. */
export class ChangeSender {
  readonly #withheld = new Map<Posed, JsonMap>();

  constructor(private readonly table: PoseTable) {}

  /** What to send in place of these changes; null for nothing. Who exists, and by what label, is always sent. */
  select(changes: ChangesMessage | null, area: AreaOfInterest | null): ChangesMessage | null {
    const { entries, rows } = this.table;
    const exact = Array.from(area?.exact ?? [], (id) => this.table.get(id));
    const isWanted = (entry: Posed): boolean => {
      const { row, roams } = entry;
      return !area || !roams || exact.includes(entry) ||
        area.toleranceAt(rows.coordinate(row, 0), rows.coordinate(row, 1), rows.coordinate(row, 2)) !== OUTSIDE;
    };
    const set: [string, JsonMap][] = [];
    for (const [id, latest] of changes?.set ?? []) {
      const entry = this.table.get(id)!;
      const values = this.#withheld.has(entry) ? { ...this.#withheld.get(entry), ...latest } : latest;
      if ("label" in latest || isWanted(entry)) {
        this.#withheld.delete(entry);
        set.push([id, values]);
      } else this.#withheld.set(entry, values);
    }
    this.#withheld.forEach((values, entry) => {
      const exists = entries[entry.row] === entry;
      if (exists && !isWanted(entry)) return;
      this.#withheld.delete(entry);
      if (exists) set.push([entry.entity.id, values]);
    });
    const { removed = [], added = [] } = changes ?? {};
    return removed.length + added.length + set.length > 0 ? { type: "changes", removed, added, set } : null;
  }
}
