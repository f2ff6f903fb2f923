// What is expected of everyone at the incident. The minds do not read this: the monitor holds them to it.
import { defineOrganisation } from "incarna";
import { Extinguish, Fire, Inform, Order, PickUp, Request, Unlock } from "incarna/concepts";
import { CHILD, SAVE_CHILD, SEND_AMBULANCE, Stabilise } from "./concepts.ts";
import { ROOMS } from "./street.ts";

const isIndoors = ({ region }: { region: string | null }): boolean => region !== null && region in ROOMS;

export const Brigade = defineOrganisation({
  name: "House fire",
  roles: {
    leader: { objectives: ["save victims", "bring the fire under control"], rights: [Order] },
    rescuer: { objectives: ["bring victims out"] },
    sprayer: { objectives: ["put the fire out"] },
    officer: { objectives: ["keep the street safe", "call for help"] },
    medic: { objectives: ["keep victims alive"], rights: [Stabilise] },
    victim: {},
    bystander: {},
  },
  groups: { crew: ["leader", "rescuer", "sprayer"] },
  norms: {
    "no forced entry": { forbids: "anyone", to: { did: Unlock } },
    "the public stays out": { forbids: "bystander", to: { is: isIndoors } },
  },
  scenes: {
    "save victim": {
      cast: { leader: 1, rescuer: 1, sprayer: 1, officer: 1, medic: 1, victim: 1 },
      trigger: { did: Inform, where: { about: CHILD }, heardBy: "leader" },
      landmarks: {
        "rescue ordered": { did: Order, by: "leader", where: { about: SAVE_CHILD } },
        "child reached": { did: PickUp, by: "rescuer" },
        "child outside": { is: (body) => !isIndoors(body), by: "victim" },
        "child stabilised": { did: Stabilise, by: "medic" },
        "child at the ambulance": { is: ({ region }) => region === "ambulance", by: "victim" },
        "fire out": { holds: (world) => world.all(Fire).length === 0 },
      },
      norms: {
        "the child before the fire": { forbids: "crew", to: { did: Extinguish }, until: "child outside" },
        "give new orders": { obliges: "leader", to: { did: Order }, within: 30 },
        "call an ambulance": { obliges: "officer", to: { did: Request, where: { about: SEND_AMBULANCE } }, within: 20 },
        "stabilise in time": {
          obliges: "medic",
          to: { did: Stabilise },
          before: { is: ({ harm }) => harm === 1, by: "victim" },
        },
        "force doors to save a life": { permits: "rescuer", to: { did: Unlock }, until: "child outside" },
      },
    },
  },
});
