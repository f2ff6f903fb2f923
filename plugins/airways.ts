import { area, contains, type Entity, type World } from "incarna";
import { Door, Region } from "incarna/concepts";

type Room = Entity<typeof Region>;

/** A room is at a door if it comes this near the middle of it, in metres. */
const DOOR_MARGIN = 0.3;

/** An opening of so many metres between two rooms, or with no `other`, from one into clean air. */
export interface Airway {
  one: Room;
  other: Room | undefined;
  width: number;
}

export function airways(world: World): Airway[] {
  const rooms = world.all(Region).sort((a, b) => area(a) - area(b));
  const doors = world.all(Door).filter(({ open }) => open);
  return [...doors.flatMap((door) => throughDoor(door, rooms)), ...rooms.flatMap((room) => acrossBorders(room, world))];
}

function throughDoor({ at, width, exit }: Entity<typeof Door>, smallestFirst: Room[]): Airway[] {
  const [one, other] = smallestFirst.filter((room) => contains(room, at, DOOR_MARGIN));
  return one ? [{ one, other: exit ? undefined : other, width }] : [];
}

/** A border that both rooms list counts half for each. */
function acrossBorders(one: Room, world: World): Airway[] {
  return Object.entries(bordersOf(one)).flatMap(([id, width]) => {
    const other = world.get(Region, id);
    return other ? [{ one, other, width: Object.hasOwn(bordersOf(other), one.id) ? width / 2 : width }] : [];
  });
}

function bordersOf(room: Room): Record<string, number> {
  return (room.opensOnto ?? {}) as Record<string, number>;
}
