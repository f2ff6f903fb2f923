import { useSignal } from "@preact/signals";
import type { VNode } from "preact";

interface Props {
  label: string;
  text: string;
  placeholder?: string;
  /** Returns a complaint if the text cannot be used. It then stays in the box, to be corrected. */
  commit(text: string): string | void;
}

/** Shows a live value until it is typed in. Enter or leaving commits the typing, and Escape drops it. */
export function TextBox({ label, text, placeholder, commit }: Props): VNode {
  const typed = useSignal<string | null>(null);
  /** What it showed when it got the focus, so that a changing value holds still to be edited. */
  const held = useSignal<string | null>(null);
  const complaint = useSignal<string | null>(null);
  const finish = (): void => {
    held.value = null;
    if (typed.value === null) return;
    complaint.value = commit(typed.value) ?? null;
    if (complaint.value === null) typed.value = null;
  };
  const onKeyDown = ({ key, currentTarget }: KeyboardEvent): void => {
    if (key === "Enter") finish();
    if (key !== "Escape") return;
    typed.value = complaint.value = null;
    (currentTarget as HTMLElement).blur();
  };
  return (
    <>
      <input
        aria-label={label}
        aria-invalid={complaint.value !== null}
        data-settled={typed.value === null ? "" : undefined}
        placeholder={placeholder}
        spellcheck={false}
        autocomplete="off"
        value={typed.value ?? held.value ?? text}
        onFocus={({ currentTarget }) => {
          held.value = text;
          currentTarget.select();
        }}
        onInput={({ currentTarget }) => typed.value = currentTarget.value}
        onBlur={finish}
        onKeyDown={onKeyDown}
      />
      {complaint.value && <p class="reason">{complaint.value}</p>}
    </>
  );
}
