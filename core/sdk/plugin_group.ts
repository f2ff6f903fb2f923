import type { Json } from "../basics/json.ts";
import { Meter } from "../wire/meter.ts";
import type { ActReply, SenseReply } from "../wire/replies.ts";
import type { ActRequest, SenseRequest } from "../wire/requests.ts";
import { Outbox } from "./outbox.ts";
import type { Plugin } from "./plugin.ts";
import { PluginRunner, type RunnerSetting } from "./plugin_runner.ts";
import { describeThrown } from "./thrown.ts";

/** The plugins that live in one guest, answering the engine's two batches of a tick. */
export class PluginGroup {
  readonly #runners: PluginRunner[];
  readonly #outbox = new Outbox();
  readonly #meter = new Meter();

  constructor(plugins: readonly Plugin[], private readonly setting: RunnerSetting) {
    this.#runners = plugins.map((plugin) => new PluginRunner(plugin, setting, this.#outbox));
  }

  act(request: ActRequest): ActReply {
    for (const runner of this.#runners) runner.beginTick(request);
    for (const news of request.news) {
      this.#runners.find((runner) =>
        news.type === "start" ? runner.plugin.name === news.plugin : runner.performs(news.action)
      )?.hear(news);
    }
    this.#meter.begin();
    for (const runner of this.#runners) {
      runner.act();
      this.#meter.charge(runner.plugin.name);
    }
    return this.#outbox.take();
  }

  /** The milliseconds that each plugin has taken since the last call. */
  measure(on: boolean): Record<string, number> {
    return this.#meter.read(on);
  }

  sense({ probes, wanted, tick }: SenseRequest): SenseReply {
    const faults = new Map<string, SenseReply["faults"][number]>();
    const attempt = <T>(runner: PluginRunner, code: () => T, fallback: T): T => {
      try {
        return code();
      } catch (error) {
        const plugin = runner.plugin.name;
        if (!faults.has(plugin)) faults.set(plugin, { plugin, ...describeThrown(error) });
        return fallback;
      } finally {
        this.#meter.charge(runner.plugin.name);
      }
    };
    this.#meter.begin();

    const sensing = new Map(
      this.#runners.flatMap((runner) => (runner.plugin.sensors ?? []).map(({ sense }) => [sense, runner])),
    );
    const clarities = probes.map((probe) => {
      const runner = sensing.get(probe.sense)!;
      return attempt(runner, () => runner.sense(probe, tick), 0);
    });

    const computed = wanted.map(({ id, field }): Json => {
      const entity = this.setting.store.get(id)!;
      for (const concept of this.setting.store.ontology.get(entity.concept).lineage) {
        for (const runner of this.#runners) {
          const value = attempt(runner, () => runner.compute(entity, field, concept, tick), null);
          if (value !== undefined) return value;
        }
      }
      return null;
    });
    return { clarities, computed, faults: [...faults.values()] };
  }
}
