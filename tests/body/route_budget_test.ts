import assert from "node:assert/strict";
import { describe, it } from "#bdd";
import { defineScenario, type Me } from "incarna";
import { Floor, Human, Wall } from "incarna/concepts";
import { ROUTE_STEPS_PER_TICK } from "../../core/body/wayfinding.ts";
import { searchSteps } from "../../core/world/navigation/corner_search.ts";
import { ROOM_SIDE, wallsOf } from "../bench/rooms/plan.ts";
import { startInProcess } from "./in_process.ts";

/** Everyone asks at once for a route to a corner. Returns the steps of search in each tick, and who got one when. */
async function askTogether(rooms: number, people: number) {
  const answered: { id: string; time: number }[] = [];
  const scenario = defineScenario({
    name: "rush",
    setup(stage) {
      stage.add(Floor, { from: [0, 0], to: [rooms * ROOM_SIDE, rooms * ROOM_SIDE] });
      for (const wall of wallsOf({ columns: rooms, rows: rooms })) stage.add(Wall, wall);
      stage.scatter(Human, people, { mind: "asker" });
    },
    minds: {
      async asker(me: Me) {
        if ((await me.route([2, 2])).ok) answered.push({ id: me.id, time: me.time });
      },
    },
  });
  const run = await startInProcess(scenario, { seed: 1, params: {} });
  const steps: number[] = [];
  while (!run.over && run.time < 30) {
    const before = searchSteps();
    await run.step();
    steps.push(searchSteps() - before);
  }
  await run.close();
  return { steps, answered, ticks: new Set(answered.map(({ time }) => time)).size };
}

describe("route searches", () => {
  it("for a thousand people at once are spread over ticks by their work, and all are answered", async () => {
    const { steps, answered } = await askTogether(10, 1000);
    assert.equal(answered.length, 1000);
    assert.ok(steps.reduce((sum, count) => sum + count) > 20 * ROUTE_STEPS_PER_TICK);
    // The search that crosses the limit is finished, and none here takes a third of it.
    assert.ok(Math.max(...steps) < 1.34 * ROUTE_STEPS_PER_TICK, `One tick took ${Math.max(...steps)} steps.`);
  });

  it("for a hundred people in a small building are answered in one tick", async () => {
    const { answered, ticks } = await askTogether(2, 100);
    assert.deepEqual([answered.length, ticks], [100, 1]);
  });
});
