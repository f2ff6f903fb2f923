/** A queue that gives back the item with the lowest estimate first. */
export class MinHeap<T extends { estimate: number }> {
  readonly #items: T[] = [];

  push(item: T): void {
    const items = this.#items;
    let index = items.length;
    while (index > 0) {
      const parent = (index - 1) >> 1;
      if (items[parent].estimate <= item.estimate) break;
      items[index] = items[parent];
      index = parent;
    }
    items[index] = item;
  }

  pop(): T | undefined {
    const items = this.#items;
    const first = items[0], last = items.pop();
    if (!last || items.length === 0) return first;
    let index = 0;
    for (let child = 1; child < items.length; child = 2 * index + 1) {
      if (child + 1 < items.length && items[child + 1].estimate < items[child].estimate) child++;
      if (last.estimate <= items[child].estimate) break;
      items[index] = items[child];
      index = child;
    }
    items[index] = last;
    return first;
  }
}
