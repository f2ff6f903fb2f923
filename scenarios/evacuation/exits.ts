import { contains, defineEntity, type Entity, field, InputError, type Stage, type Vec3 } from "incarna";
import { Door, type Level, Spot } from "incarna/concepts";

/** Taken for an exit that is given only as a place, in metres. */
const USUAL_WIDTH = 2;
/** How near the middle of the narrowest and the widest exit counts as out, in metres. */
const LEAST_REACH = 0.3, MOST_REACH = 3;
const BODY_RADIUS = 0.2;

export const ExitSign = defineEntity("ExitSign", {
  doc: "Marks a place where people leave.",
  extends: Spot,
  fields: { width: field.number({ default: 1, unit: "m" }) },
  look: [
    { shape: "cylinder", size: [0.9, 0.03, 0.9], colour: "#1faa59", glow: true },
    { shape: "cone", size: [0.6, 0.6, 0.6], at: [0, 2.7, 0], colour: "#1faa59", glow: true },
  ],
});

export type Exit = { id: string; at: Vec3; width: number; within: number };

/** Marks the exits: those given, or else the doors marked as exits, or else what the level's shape suggests. */
export function placeExits(stage: Stage, level: Entity<typeof Level>, given: string): Exit[] {
  const chosen = parsePlaces(given);
  for (const at of chosen) requireWithin(stage, level, at);
  const found = (level.exits ?? []).map((at, index) => ({ at, width: level.exitWidths![index] }));
  const choices: [string | null, { at: Vec3; width: number }[]][] = [
    ["given by the parameter", chosen.map((at) => ({ at, width: USUAL_WIDTH }))],
    ["the doors marked as exits", stage.all(Door).filter(({ exit }) => exit)],
    [level.exitsAre, found],
  ];
  const [are, places] = choices.find(([, places]) => places.length > 0) ?? [];
  if (!places) giveUp(stage, `No exit was found in ${level.file}. Give some, as in --set exits="0,9; 32,9".`);
  stage.report("exitsAre", are!);
  return places.map(({ at, width }, index) => ({
    id: stage.add(ExitSign, { id: `exit-${index + 1}`, at, width }),
    at,
    width,
    within: Math.max(LEAST_REACH, Math.min(MOST_REACH, width / 2 - BODY_RADIUS)),
  }));
}

function requireWithin(stage: Stage, level: Entity<typeof Level>, [x, , z]: Vec3): void {
  const [from, to] = [level.from!, level.to!];
  if (contains({ from, to, height: Infinity }, [x, from[1], z], USUAL_WIDTH / 2)) return;
  const bounds = `${from[0]},${from[2]} to ${to[0]},${to[2]}`;
  giveUp(stage, `The exit at ${x},${z} is outside ${level.file}, which reaches from ${bounds}.`);
}

function giveUp(stage: Stage, problem: string): never {
  stage.end();
  throw new Error(problem);
}

/** Reads places such as "0,9; 32,3,9". */
export function parsePlaces(text: string): Vec3[] {
  return text.split(";").filter((place) => place.trim() !== "").map((place) => {
    const numbers = place.split(",").map((part) => part.trim() === "" ? NaN : Number(part));
    if (numbers.length < 2 || numbers.length > 3 || !numbers.every(Number.isFinite)) {
      throw new InputError(`The parameter "exits" must list places such as "0,9; 32,9", but holds "${place.trim()}".`);
    }
    return [numbers[0], numbers.length === 3 ? numbers[1] : 0, numbers.at(-1)!];
  });
}
