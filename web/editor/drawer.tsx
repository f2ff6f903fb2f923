import type { Signal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Editor } from "./editor.ts";

interface Props {
  editor: Editor;
  label: string;
  prompt: string;
  query: Signal<string>;
  children: ComponentChildren;
}

/** A searchable list beside the tools. Arrow keys walk it. Enter takes the first match and, like Escape, closes it. */
export function Drawer({ editor, label, prompt, query, children }: Props): VNode {
  const search = useRef<HTMLInputElement>(null);
  // At once, or the first letters typed would be taken for shortcuts.
  useLayoutEffect(() => search.current?.focus(), []);
  const onKeyDown = (event: KeyboardEvent): void => {
    const stops = [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>("input, button")];
    const index = stops.indexOf(event.target as HTMLElement);
    const takesFirst = event.key === "Enter" && index === 0 && stops.length > 1;
    if (takesFirst) stops[1].click();
    if (takesFirst || event.key === "Escape") {
      editor.drawer.value = null;
      document.querySelector("canvas")?.focus();
    } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      stops[index + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
    } else return;
    event.preventDefault();
  };
  return (
    <section class="card drawer" aria-label={label} onKeyDown={onKeyDown}>
      <input
        ref={search}
        type="search"
        aria-label={prompt}
        placeholder={prompt}
        value={query.value}
        onInput={({ currentTarget }) => query.value = currentTarget.value}
      />
      <div class="results">{children}</div>
    </section>
  );
}

/** Whether each word of the query is in one of the texts. */
export function matchesQuery(query: string, texts: readonly unknown[]): boolean {
  const all = texts.filter((text) => typeof text === "string").join(" ").toLowerCase();
  return query.toLowerCase().split(/\s+/).every((word) => all.includes(word));
}
