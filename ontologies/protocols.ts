import { defineProtocol } from "incarna";
import {
  AcceptProposal,
  Agree,
  CallForProposals,
  Cancel,
  Failure,
  Inform,
  NotUnderstood,
  Propose,
  Query,
  Refuse,
  RejectProposal,
  Request,
} from "./communication.ts";

/** How a request and a query are answered: at once, or after agreeing to. */
const ANSWERS = [
  { from: "asked", by: "participant", act: Refuse, to: "refused" },
  { from: "asked", by: "participant", act: NotUnderstood, to: "refused" },
  { from: "asked", by: "participant", act: Agree, to: "agreed" },
  { from: "asked", by: "participant", act: Inform, to: "done" },
  { from: "asked", by: "participant", act: Failure, to: "failed" },
  { from: "agreed", by: "participant", act: Inform, to: "done" },
  { from: "agreed", by: "participant", act: Failure, to: "failed" },
  { from: "agreed", by: "initiator", act: Cancel, to: "cancelled" },
] as const;

export const FipaRequest = defineProtocol("FipaRequest", {
  doc: "One agent asks another to do something, and hears how it went.",
  moves: [{ from: "start", by: "initiator", act: Request, to: "asked" }, ...ANSWERS],
  deadlines: { asked: 10, agreed: 300 },
});

export const FipaQuery = defineProtocol("FipaQuery", {
  doc: "One agent asks another for a value.",
  moves: [{ from: "start", by: "initiator", act: Query, to: "asked" }, ...ANSWERS],
  deadlines: { asked: 10, agreed: 60 },
});

export const ContractNet = defineProtocol("ContractNet", {
  doc: "One agent calls for offers, awards the task, and hears how it went.",
  moves: [
    { from: "start", by: "initiator", act: CallForProposals, to: "called" },
    { from: "called", by: "participant", act: Refuse, to: "refused" },
    { from: "called", by: "participant", act: Propose, to: "proposed" },
    { from: "proposed", by: "initiator", act: RejectProposal, to: "rejected" },
    { from: "proposed", by: "initiator", act: AcceptProposal, to: "awarded" },
    { from: "awarded", by: "participant", act: Inform, to: "done" },
    { from: "awarded", by: "participant", act: Failure, to: "failed" },
    { from: "awarded", by: "initiator", act: Cancel, to: "cancelled" },
  ],
  deadlines: { called: 10, proposed: 30, awarded: 300 },
});
