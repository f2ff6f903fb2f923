import type { Signal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Command } from "./commands.ts";
import { Icon } from "./icon.tsx";
import { keyName } from "./keys.ts";

/** A command, or a gesture with what it does. */
export type HelpRow = Command | readonly [label: string, gesture: string];
export type HelpSections = Readonly<Record<string, readonly HelpRow[]>>;

export function HelpSheet({ open, sections }: { open: Signal<boolean>; sections: HelpSections }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const shown = open.value;
  useEffect(() => shown ? dialog.current?.showModal() : dialog.current?.close(), [shown]);
  return (
    <dialog ref={dialog} class="card help" aria-label="Keys and gestures" onClose={() => open.value = false}>
      {shown && (
        <>
          <header>
            <h2>Keys and gestures</h2>
            <button type="button" class="icon close" aria-label="Close help" onClick={() => open.value = false}>
              <Icon name="close" />
            </button>
          </header>
          <div class="sections">
            {Object.entries(sections).map(([title, rows]) => (
              <section key={title}>
                <h3>{title}</h3>
                <dl>{rows.map((row, index) => <Row key={index} row={row} />)}</dl>
              </section>
            ))}
          </div>
        </>
      )}
    </dialog>
  );
}

function Row({ row }: { row: HelpRow }): VNode {
  const [label, how] = "label" in row ? [row.label, keyName(row.keys[0])] : row;
  return (
    <div>
      <dt>{label}</dt>
      <dd>
        <kbd>{how}</kbd>
      </dd>
    </div>
  );
}
