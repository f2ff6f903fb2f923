// What people believe about a fire, how they come to believe it, and how they pass it on.
import { type Belief, distance, type Me } from "incarna";
import { Fire, Human, Turn } from "incarna/concepts";
import { believeWhatIsSaid, infer, mindOf, recall, tell, watch } from "incarna/minds";
import { Stall } from "./concepts.ts";
import { PITCHES } from "./square.ts";

/** Flames within so many metres of a stall are taken to be its own. */
const AT_A_STALL = 3;
const EARSHOT = 8;
export const FLAMES_RULE = "flames mean a stall is burning";

export function stallThatIs(me: Me, blaze: "burning" | "out"): Belief<typeof Stall> | undefined {
  return me.known(Stall).find((stall) => stall.blaze === blaze);
}

/** Starts the rules by which the agent follows the news, for as long as the current goal lasts. */
export function followTheNews(me: Me): void {
  for (const { id, at } of PITCHES) me.believe(Stall, id, { at }, { source: "local knowledge" });
  const stallAt = ({ at }: Belief<typeof Fire>): string | undefined =>
    PITCHES.find((pitch) => at && distance(pitch.at, at) < AT_A_STALL)?.id;

  infer(me, FLAMES_RULE, Fire, (fire, conclude) => {
    const stall = stallAt(fire);
    if (stall) conclude(Stall, stall, { blaze: "burning" });
  });
  watch(me, Fire, {
    disappeared(fire) {
      const stall = stallAt(fire);
      if (stall) me.believe(Stall, stall, { blaze: "out" }, { source: "sight" });
    },
  });
  // The rumour of a fire outlives the fire, so it must not undo the news that it is out.
  believeWhatIsSaid(me, {
    trust: (_, { about, fields }) => ![fields.blaze, "out"].includes(me.known(Stall, about)?.blaze ?? "none"),
  });
}

/** Looks both ways, and tells whoever is near and not thought to know. */
export async function passOn(me: Me, { id, blaze }: Belief<typeof Stall>): Promise<void> {
  const stall = id.replace("-", " ");
  const text = blaze === "burning" ? `The ${stall} is on fire!` : "The fire is out.";
  me.attend(Human, { fields: ["at"], rate: 1 });
  for (let side = 0; side < 2; side++) {
    if (side > 0) await me.do(Turn, { direction: [-me.facing[0], -me.facing[1]] });
    await me.wait(me.random.uniform(0.5, 2.5));
    const near = recall(me, Human, { maxAge: 0, within: EARSHOT });
    const unaware = near.filter((other) => !mindOf(me, other).believes(Stall, id, { blaze }));
    if (unaware.length > 0) await tell(me, Stall, id, { blaze }, { to: unaware, text, volume: "normal" });
  }
}
