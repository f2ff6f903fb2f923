import { useEffect, useRef } from "preact/hooks";

/** Calls back when a letter is pressed by itself, anywhere but in a field. */
export function useKey(key: string, onPress: () => void): void {
  const latest = useRef(onPress);
  latest.current = onPress;
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.key.toLowerCase() !== key) return;
      if (!(event.target as HTMLElement).matches("input:not([type=checkbox]), textarea, select")) latest.current();
    };
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, [key]);
}
