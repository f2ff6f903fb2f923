// A hono app with a world mounted in it: deno run --allow-all reception.ts [PORT]
import { Hono } from "hono";
import { csrf } from "hono/csrf";
import { html } from "hono/html";
import { Door } from "incarna/concepts";
import { openWorld } from "incarna/host";

const world = await openWorld(new URL("./waiting_room.ts", import.meta.url));
const app = new Hono().route("/world", world.app);

app.get("/", (context) =>
  context.html(html`
    <title>Reception</title>
    <form method="post" action="/unlock"><button>Unlock the door</button></form>
    <iframe title="The waiting room" width="900" height="500" src="${viewLink}"></iframe>
  `));
app.get("/metrics", (context) => context.json(world.run.metrics as Record<string, unknown>));
app.post("/unlock", csrf(), async (context) => {
  await world.run.set(Door, "door", { locked: false });
  return context.redirect("/", 303);
});

const server = Deno.serve({ hostname: "127.0.0.1", port: Number(Deno.args[0] ?? 8000), onListen() {} }, app.fetch);
const address = `http://127.0.0.1:${server.addr.port}`;
const viewLink = world.links(`${address}/world`).view;
console.log(address);

Deno.addSignalListener("SIGINT", () => world.close().finally(() => Deno.exit()));
