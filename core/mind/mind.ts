import type { Json } from "../ontology/json.ts";
import type { MindQuestion } from "../wire/commands.ts";
import type { Notice } from "../wire/notices.ts";
import { Attention } from "./attention.ts";
import { Beliefs } from "./beliefs.ts";
import { ConversationStates } from "./conversation.ts";
import { Deeds } from "./deeds.ts";
import type { Link } from "./link.ts";

type Announcement = Extract<Notice, { type: "context" | "reflex" }>;

/** The parts of one running mind, and the sorting of its notices among them. Authors see it through `Me`. */
export class Mind {
  readonly beliefs: Beliefs;
  readonly attention: Attention;
  readonly deeds: Deeds;
  readonly states = new ConversationStates();
  readonly #listeners = new Set<(notice: Announcement) => void>();
  readonly #answers = new Map<number, (answer: Json) => void>();

  constructor(readonly link: Link) {
    this.beliefs = new Beliefs(link);
    this.attention = new Attention(link, this.beliefs);
    this.deeds = new Deeds(link);
  }

  receive(notice: Notice): void {
    if ("subscription" in notice) return this.attention.receive(notice);
    switch (notice.type) {
      case "feedback":
      case "partner":
        return this.deeds.receive(notice);
      case "discovery":
        return void this.beliefs.update(notice.id, notice.concept, notice.values, "action");
      case "answer":
        return this.#answers.get(notice.ask)?.(notice.answer);
      case "conversation":
        return this.states.note(notice.conversation, notice.participant, notice.state, this.link.clock.time);
      case "context":
      case "reflex":
        for (const listener of [...this.#listeners]) listener(notice);
    }
  }

  ask<Answer>(question: MindQuestion): Promise<Answer> {
    const { link } = this;
    const ask = link.nextSerial();
    return link.clock.await<Answer>(link.root.innermost(), (resolve) => {
      this.#answers.set(ask, resolve as (answer: Json) => void);
      link.send({ type: "ask", ask, question });
      return () => this.#answers.delete(ask);
    });
  }

  /** Listens for as long as the current goal lasts. */
  listen<Type extends Announcement["type"]>(
    type: Type,
    listener: (notice: Extract<Announcement, { type: Type }>) => unknown,
  ): void {
    const scope = this.link.root.innermost();
    const filtered = (notice: Announcement): void => {
      if (notice.type === type) scope.callBack(() => listener(notice as Extract<Announcement, { type: Type }>));
    };
    this.#listeners.add(filtered);
    scope.onEnd(() => this.#listeners.delete(filtered));
  }
}
