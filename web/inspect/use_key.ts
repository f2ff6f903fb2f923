import { useEffect, useRef } from "preact/hooks";
import { isField } from "../panels/keys.ts";

/** Calls back when a letter is pressed by itself, anywhere but in a field. */
export function useKey(key: string, onPress: () => void): void {
  const latest = useRef(onPress);
  latest.current = onPress;
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.key.toLowerCase() !== key) return;
      if (!isField(event.target as HTMLElement)) latest.current();
    };
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, [key]);
}
