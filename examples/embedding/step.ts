// Runs a scenario, then steps it and steps in: deno run --allow-all step.ts
import { Door, Human } from "incarna/concepts";
import { runScenario, startRun } from "incarna/host";

const scenario = new URL("./waiting_room.ts", import.meta.url);

const { ended } = await runScenario(scenario, { seconds: 20 });
console.log(`Left alone, the run ends by ${ended}.`);

await using run = await startRun(scenario);
await run.step(5);
console.log(`After ${run.time} s Ada is at x = ${run.get(Human, "ada")!.at[0].toFixed(0)}.`);

await run.set(Door, "door", { locked: false });
while (!run.over && run.time < 60) await run.step();
await run.finish();
console.log(`With the door unlocked, she is admitted at ${run.metrics["ada.admittedAt"]} s.`);
