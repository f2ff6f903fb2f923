/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
import { effect } from "@preact/signals";
import { render } from "preact";
import { ServerLink } from "./link/server_link.ts";
import { ViewerState } from "./model/viewer_state.ts";
import { createCommands, listenForKeys } from "./panels/commands.ts";
import { Panels } from "./panels/panels.tsx";
import { createRenderer } from "./scene/create_renderer.ts";
import { SceneView } from "./scene/scene_view.ts";

const canvas = Object.assign(document.createElement("canvas"), { tabIndex: 0, ariaLabel: "The world in 3D" });
const tagLayer = Object.assign(document.createElement("div"), { className: "tags" });
const panelLayer = document.createElement("div");
document.body.append(canvas, tagLayer, panelLayer);

const state = new ViewerState();
const link = new ServerLink(state);
const graphics = createRenderer(canvas);
const view = graphics && new SceneView(graphics, tagLayer, state);
const commands = createCommands(state, (control) => link.send(control), () => view?.frame());

listenForKeys(commands);
effect(() => {
  const name = state.world.value?.about.name;
  document.title = name ? `${name} · Incarna` : "Incarna";
});
render(<Panels state={state} commands={commands} hasWebGl={view !== null} />, panelLayer);
