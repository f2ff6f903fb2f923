/** Asks the server with this page's token. Rejects with a message that is fit to show. */
export async function ask(path: string, init?: RequestInit, params: Record<string, string> = {}): Promise<Response> {
  const response = await fetch(`${path}?${new URLSearchParams({ ...params, token: token() })}`, init).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export function token(): string {
  return new URLSearchParams(location.search).get("token") ?? "";
}
