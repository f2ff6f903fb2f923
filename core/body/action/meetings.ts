import { isA } from "../../ontology/concept.ts";
import { InputError } from "../../ontology/input_error.ts";
import { JointAction } from "../../ontology/kernel/happenings.ts";
import type { PartnerNews } from "../../wire/notices.ts";
import { ticksIn } from "../../wire/time.ts";
import type { Simulation } from "../simulation.ts";
import type { Actions } from "./actions.ts";
import { type ActionObserver, type Doing, failure, type Result } from "./doing.ts";

interface Member {
  doing: Doing;
  role: string | null;
  /** What it waits for and since which tick: everyone to come, or everyone to reach a point. */
  waiting: { point: string | null; since: number } | null;
}

/** One joint action: the same concept, done by the same set of bodies. */
interface Meeting {
  key: string;
  size: number;
  members: Member[];
  complete: boolean;
}

/** Brings the partners of joint actions together, keeps them in step, and tells each what the others do. */
export class Meetings implements ActionObserver {
  readonly #gathering = new Map<string, Meeting>();
  readonly #meetingOf = new Map<Doing, Meeting>();

  constructor(private readonly simulation: Simulation, private readonly actions: Actions) {}

  objection({ concept, args, actor }: Doing): string | null {
    if (!isA(concept, JointAction)) return null;
    const party = new Set([actor.id, ...args.with as string[]]);
    const fits = concept.roles.length === 0 ? party.size > 1 : party.size === concept.roles.length;
    return fits ? null : "wrong number of partners";
  }

  started(doing: Doing): void {
    if (!isA(doing.concept, JointAction)) return;
    const party = [...new Set([doing.actor.id, ...doing.args.with as string[]])].sort();
    const key = JSON.stringify([doing.concept.name, party]);
    const meeting = this.#gathering.get(key) ?? { key, size: party.length, members: [], complete: false };
    const role = doing.args.role as string | null;
    if (meeting.members.some((member) => member.doing.actor === doing.actor)) {
      return this.actions.end(doing, failure("precondition", "already taking part"));
    }
    const clash = role !== null && meeting.members.some((member) => member.role === role);
    for (const other of meeting.members) {
      this.#tell(other.doing, { event: "joined", partner: doing.actor.id, detail: role });
      this.#tell(doing, { event: "joined", partner: other.doing.actor.id, detail: other.role });
    }
    meeting.members.push({ doing, role, waiting: null });
    this.#gathering.set(key, meeting);
    this.#meetingOf.set(doing, meeting);
    if (clash) this.#breakUp(meeting, () => "conflicting role");
    else if (meeting.members.length === meeting.size) this.#complete(meeting);
  }

  /** Answers the action once all have come, or, given a point, once all have reached it. */
  wait(doing: Doing, point: string | null): void {
    const meeting = this.#meetingOf.get(doing);
    if (!meeting) throw new InputError(`${doing.concept.name} has no partners: it does not extend JointAction.`);
    meeting.members.find((member) => member.doing === doing)!.waiting = { point, since: this.simulation.tick };
    if (point !== null) this.#tellOthers(meeting, doing, "reached", point);
    this.#release(meeting);
  }

  /** Ends the meetings in which someone has run out of patience. */
  review(): void {
    const overdue = (doing: Doing, since: number): boolean =>
      this.simulation.tick >= since + ticksIn(doing.args.patience as number);
    for (const meeting of new Set(this.#meetingOf.values())) {
      if (!meeting.complete) {
        if (meeting.members.some(({ doing }) => overdue(doing, doing.startedAt!))) {
          this.#breakUp(meeting, () => "partner never came");
        }
        continue;
      }
      const point = meeting.members.find(({ doing, waiting }) => waiting && overdue(doing, waiting.since))?.waiting!
        .point;
      if (point === undefined) continue;
      this.#breakUp(meeting, ({ waiting }) => waiting?.point === point ? "partner missed a point" : "missed a point");
    }
  }

  ended(doing: Doing, { ok }: Result): void {
    const meeting = this.#meetingOf.get(doing);
    if (!meeting) return;
    this.#meetingOf.delete(doing);
    meeting.members = meeting.members.filter((member) => member.doing !== doing);
    this.#tellOthers(meeting, doing, "left", null);
    if (!ok || !meeting.complete) this.#breakUp(meeting, () => "partner left");
  }

  #complete(meeting: Meeting): void {
    meeting.complete = true;
    this.#gathering.delete(meeting.key);
    const free = meeting.members[0].doing.concept.roles.filter((role) => !meeting.members.some((m) => m.role === role));
    for (const member of meeting.members) member.role ??= free.shift() ?? null;
    this.#release(meeting);
  }

  #release({ complete, members, size }: Meeting): void {
    if (!complete) return;
    const together = members.length === size &&
      members.every(({ waiting }) => waiting?.point === members[0].waiting?.point);
    for (const member of members) {
      if (!member.waiting || (member.waiting.point !== null && !together)) continue;
      member.waiting = null;
      const partners = members.filter((other) => other !== member);
      const described = partners.map(({ doing, role }) => ({ id: doing.actor.id, role, args: doing.args }));
      member.doing.inform({ type: "answer", answer: { role: member.role, partners: described } });
    }
  }

  #breakUp(meeting: Meeting, reasonFor: (member: Member) => string): void {
    if (!meeting.complete) this.#gathering.delete(meeting.key);
    for (const { doing } of meeting.members) this.#meetingOf.delete(doing);
    for (const member of meeting.members) this.actions.end(member.doing, failure("realisation", reasonFor(member)));
  }

  #tellOthers(meeting: Meeting, about: Doing, event: PartnerNews["event"], detail: string | null): void {
    for (const { doing } of meeting.members) {
      if (doing !== about) this.#tell(doing, { event, partner: about.actor.id, detail });
    }
  }

  #tell({ id, actor, origin }: Doing, news: PartnerNews): void {
    this.simulation.trace("partner", { agent: actor.id, action: id, ...news });
    if (origin.by === "mind") this.simulation.tell(actor.id, { type: "partner", handle: origin.handle, news });
  }
}
