import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "#bdd";
import { deno, incarna } from "../support/cli.ts";
import { inFolder } from "../support/script.ts";

const MISTAKES = `import { defineScenario, type Me, type Position } from "incarna";
import { Door, Floor, Human, MoveTo } from "incarna/concepts";
export default defineScenario({
  name: "typed",
  params: { doors: 1 },
  setup(stage, params) {
    stage.add(Human, { at: [1, params.doors], mind: "walker", args: { goal: [1, 2] } });
    // @ts-expect-error
    stage.add(Door, { at: [1, 1], lokced: true });
    // @ts-expect-error
    stage.add(Floor, { from: [0, 0] });
    // @ts-expect-error
    stage.add(Human, { at: [1, 1], mind: "walkr" });
    // @ts-expect-error
    stage.add(Human, { at: [1, 1], mind: "walker", args: { goal: "there" } });
    // @ts-expect-error
    params.windows;
  },
  minds: {
    async walker(me: Me, { goal }: { goal: Position }) {
      await me.do(MoveTo, { target: goal });
      // @ts-expect-error
      await me.do(MoveTo, { targt: goal });
      // @ts-expect-error
      me.known(Door)[0].harm;
    },
  },
});`;

describe("incarna new", () => {
  it("makes a project whose test passes, and in which a wrong property, mind or argument is a type error", () =>
    inFolder({}, async (folder) => {
      assert.equal((await incarna(["new", "my wörld"], folder)).code, 0);
      const project = join(folder, "my wörld");
      const tested = await deno(["task", "test", "--no-check"], project);
      assert.match(tested.stdout, /2 passed \| 0 failed/, tested.stderr);

      Deno.writeTextFileSync(join(project, "mistakes.ts"), MISTAKES);
      const checked = await deno(["check", "scenario.ts", "mistakes.ts"], project);
      assert.equal(checked.code, 0, checked.stderr);
    }));

  it("overwrites nothing", () =>
    inFolder({ "mine/scenario.ts": "precious" }, async (folder) => {
      const { code, stderr } = await incarna(["new", "mine"], folder);
      assert.deepEqual([code, [...Deno.readDirSync(join(folder, "mine"))].length], [2, 1]);
      assert.match(stderr, /already has a scenario\.ts/);
      assert.equal(Deno.readTextFileSync(join(folder, "mine/scenario.ts")), "precious");
    }));
});
