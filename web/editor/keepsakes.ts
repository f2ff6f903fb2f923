// What the browser keeps between visits. Storage can be full or forbidden, and the editor works without it.

export function keep(key: string, text: string | null): void {
  try {
    if (text === null) localStorage.removeItem(key);
    else localStorage.setItem(key, text);
  } catch {
    return;
  }
}

/** Everything kept under keys that start with `prefix`. */
export function recall(prefix: string): [key: string, text: string][] {
  try {
    return Object.entries<string>({ ...localStorage }).filter(([key]) => key.startsWith(prefix));
  } catch {
    return [];
  }
}
