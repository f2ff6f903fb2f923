const ICON = encodeURIComponent(
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="#d9622b">` +
    `<circle cx="12" cy="6" r="4.5"/><path d="M4 23v-3a8 8 0 0 1 16 0v3z"/></svg>`,
);

/** The page may load its own script and styles, and talk to its own server. Nothing else. */
export const CONTENT_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'self'",
].join("; ");

/** The viewer's HTML. Its script and styles lie below its own path, whatever that is, and need the token too. */
export function page(path: string, token: string): string {
  const below = `./${path.split("/").at(-1)}`.replace(/\/$/, "").replace(/["&<>]/g, encodeURIComponent);
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Incarna</title>
    <link rel="icon" href="data:image/svg+xml,${ICON}">
    <link rel="stylesheet" href="${below}/viewer.css?token=${token}">
    <script defer src="${below}/viewer.js?token=${token}"></script>
  </head>
  <body><noscript>The Incarna viewer needs JavaScript.</noscript></body>
</html>
`;
}
