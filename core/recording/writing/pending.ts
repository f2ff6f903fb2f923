/** Items that wait for the next block. Each becomes JSON at once, since what it refers to may change. */
export class Pending {
  characters = 0;
  #items: string[] = [];

  add(item: unknown): void {
    this.addJson(JSON.stringify(item));
  }

  addJson(json: string): void {
    this.#items.push(json);
    this.characters += json.length;
  }

  /** All of them, as a JSON list. */
  take(): string {
    const json = `[${this.#items.join()}]`;
    [this.#items, this.characters] = [[], 0];
    return json;
  }
}
