import { type Command, InvalidArgumentError } from "commander";
import { Level, type LevelSettings } from "../../ontology/kernel/level.ts";

export type LevelFlags = LevelSettings;

export function addLevelSettings(command: Command): Command {
  return command
    .option("--scale <metres>", "the size of one unit or grid cell of the level (default: 1)", setting("scale"))
    .option("--wall-height <metres>", "the height of a grid's or a plan's walls (default: 2.6)", setting("wallHeight"))
    .option(
      "--cell-size <metres>",
      "how finely a mesh is sampled; finer passes narrower gaps (default: 0.1)",
      setting("cellSize"),
    );
}

export function toLevelSettings({ scale, wallHeight, cellSize }: LevelFlags): LevelSettings {
  return { scale, wallHeight, cellSize };
}

function setting(name: keyof LevelSettings): (text: string) => number {
  const { min = 0, max = Infinity } = Level.fields[name];
  return (text) => {
    if (Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a number from ${min} to ${max}.`);
  };
}
