import { definePlugin, distance, gap, type Sensor, type Stimulus } from "incarna";
import { Blast, Body, Sound, Startle } from "incarna/concepts";

/** A sound can be made out this many decibels below the noise around it. */
const MASKING_MARGIN = 10;
/** A sound this many decibels above what can just be made out is perfectly clear. */
const CLEAR_HEADROOM = 20;
const TOUCHING = 0.15;

const sight: Sensor = {
  sense: "sight",
  range: "sightRange",
  fieldOfView: "fieldOfView",
  clarity({ observer, distance, angle, acuity }) {
    const range = observer.sightRange * acuity;
    if (acuity === 0 || distance > range) return "sight dimmed";
    return (1 - 0.8 * distance / (range || 1)) * (1 - 0.5 * angle / 180);
  },
};

/** The level at the listener, in decibels: it falls by 6 with each doubling of distance, and with each barrier. */
function levelOf({ target, distance, barriers }: Stimulus): number {
  const spreading = 20 * Math.log10(Math.max(1, distance));
  return barriers.reduce((level, { soundLoss }) => level - soundLoss, Number(target.loudness ?? 60) - spreading);
}

const hearing: Sensor = {
  sense: "hearing",
  range: 300,
  obstacles: "measure",
  maskedBy: Sound,
  clarity(sound) {
    const { observer, acuity, noise, barriers } = sound;
    const threshold = observer.hearingThreshold - 20 * Math.log10(acuity);
    const level = levelOf(sound);
    if (level < observer.hearingThreshold) {
      const worst = barriers.toSorted((a, b) => b.soundLoss - a.soundLoss)[0];
      return levelOf({ ...sound, barriers: [] }) < observer.hearingThreshold
        ? "too far away"
        : `muffled by "${worst.id}"`;
    }
    if (level < threshold) return "deafened";
    const loudest = noise.toSorted((a, b) => levelOf(b) - levelOf(a))[0];
    const floor = Math.max(threshold, loudest ? levelOf(loudest) - MASKING_MARGIN : -Infinity);
    return level < floor ? `masked by ${loudest.target.concept}` : Math.min(1, (level - floor + 1) / CLEAR_HEADROOM);
  },
};

const touch: Sensor = {
  sense: "touch",
  range: 2,
  obstacles: "measure",
  clarity({ observer, target, barriers, acuity }) {
    if (target.heldBy === observer.id) return acuity;
    return gap(observer, target) <= TOUCHING && barriers.length === 0 ? acuity : "not touching";
  },
};

const smell: Sensor = {
  sense: "smell",
  range: 30,
  obstacles: "measure",
  clarity({ target, distance, barriers, acuity }) {
    const seal = barriers.find(({ soundLoss }) => soundLoss > 0);
    return seal
      ? `sealed off by "${seal.id}"`
      : Math.max(0, 1 - distance / (Number(target.odourRange ?? 0) * acuity)) || 0;
  },
};

export default definePlugin({
  name: "senses",
  sensors: [sight, hearing, touch, smell],
  systems: [function blastsStun(world): void {
    for (const blast of world.events(Blast)) {
      for (const body of world.all(Body)) {
        if (distance(body.at, blast.at) > blast.radius) continue;
        world.reflex(body, Startle, { towards: blast.at });
        // Hearing is left 40 dB worse: enough to lose speech, but not the bang itself.
        world.dampen(body, "hearing", 0.01, blast.deafens);
      }
    }
  }],
});
