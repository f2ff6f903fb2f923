/** Asks the server with this page's token. Rejects with a message that is fit to show. */
export async function ask(path: string, init?: RequestInit, params: Record<string, string> = {}): Promise<Response> {
  const response = await fetch(addressWithToken(path, params), init).catch(
    () => {
      throw new Error("The server cannot be reached.");
    },
  );
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export function addressWithToken(path: string, params: Record<string, string> = {}): string {
  return `${addressOf(path)}?${new URLSearchParams({ ...params, token: token() })}`;
}

export function token(): string {
  return new URLSearchParams(location.search).get("token") ?? "";
}

export function socketAddress(path: string): string {
  return addressOf(path).replace(/^http/, "ws");
}

/** The server's routes lie below the page, which another app may have mounted under a prefix. */
function addressOf(path: string): string {
  return location.origin + location.pathname.replace(/\/$/, "") + path;
}
