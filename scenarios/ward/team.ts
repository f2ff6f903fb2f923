// What the nurses tell each other, and what one of them has gathered from it.
import { type Concept, defineAct, field, type Heard, type Me } from "incarna";
import { Fire, Region } from "incarna/concepts";
import { Patient } from "./patient.ts";

const bay = field.ref(Region);
const FireIn = defineAct("FireIn", { fields: { bay }, words: "Fire in {bay}!" });
const GoingTo = defineAct("GoingTo", { fields: { bay }, words: "Going to {bay}." });
const AllOut = defineAct("AllOut", { fields: { bay }, words: "{bay} is clear." });
const Taking = defineAct("Taking", { fields: { patient: field.ref(Patient) }, words: "Taking {patient}." });

/** One nurse's picture of the work. Each has her own, and a call that she misses is missing from it. */
export class Team {
  burning: string | null = null;
  readonly cleared = new Set<string>();
  readonly #bayOf = new Map<string, string>();
  readonly #takenBy = new Map<string, string>();
  readonly #channel: { via: string } | { volume: "shout" };

  constructor(private readonly me: Me, hasRadio: boolean) {
    this.#channel = hasRadio ? { via: "radio" } : { volume: "shout" };
    me.goal("listen", () =>
      Promise.all([
        this.#onCall(FireIn, ({ bay }) => this.burning = bay),
        this.#onCall(GoingTo, ({ bay, from }) => this.#bayOf.set(from, bay)),
        this.#onCall(AllOut, ({ bay }) => this.cleared.add(bay)),
        this.#onCall(Taking, ({ patient, from }) => this.#noteClaim(patient, from)),
      ]));
    me.goal("find the fire", async () => {
      for await (const { values } of me.attend(Fire, { fields: ["region"] })) {
        if (this.burning !== null || !values.region) continue;
        this.burning = values.region;
        me.say(FireIn, { bay: values.region, ...this.#channel });
      }
    });
  }

  colleaguesIn(bay: string): number {
    return [...this.#bayOf.values()].filter((theirs) => theirs === bay).length;
  }

  takerOf(patient: string): string | undefined {
    return this.#takenBy.get(patient);
  }

  // None of these calls is awaited: she talks as she walks.

  goTo(bay: string): void {
    this.me.say(GoingTo, { bay, ...this.#channel });
  }

  take(patient: string): void {
    this.#noteClaim(patient, this.me.id);
    this.me.say(Taking, { patient, ...this.#channel });
  }

  clear(bay: string): void {
    this.cleared.add(bay);
    this.me.say(AllOut, { bay, ...this.#channel });
  }

  /** When two calls cross, both nurses settle on the same one of them. */
  #noteClaim(patient: string, nurse: string): void {
    const other = this.#takenBy.get(patient);
    if (other === undefined || nurse < other) this.#takenBy.set(patient, nurse);
  }

  async #onCall<A extends Concept<"act">>(act: A, note: (call: Heard<A>) => void): Promise<void> {
    while (true) note((await this.me.hear(act))!);
  }
}
