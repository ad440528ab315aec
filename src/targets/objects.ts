import type { Target } from '../model/target.ts';
import { holdsData } from '../render/scan.ts';
import { groupBy, remember, uniqueBy } from '../system/collections.ts';
import type { Kept } from './kept.ts';
import { nearness, sees } from './nearness.ts';

interface Held {
  object: Kept;
  target: Target;
}

/** The objects that rendered targets deploy, for others to refer to. */
export class Objects {
  readonly #byKind = new Map<string, Held[]>();
  readonly #byName = new Map<string, Map<string, Held[]>>();

  constructor(deployed: Iterable<[Target, Kept[]]>) {
    for (const [target, objects] of deployed) {
      for (const object of objects) remember(this.#byKind, object.kind, () => []).push({ object, target });
    }
  }

  /** What `from` can refer to, nearest first. An object without a namespace can be applied into any. */
  seenFrom(from: Target, kind: string, namespace?: string, name?: string): Kept[] {
    const ofKind = this.#byKind.get(kind) ?? [];
    const byName = remember(this.#byName, kind, () => groupBy(ofKind, ({ object }) => object.name));
    const matching = (name === undefined ? ofKind : (byName.get(name) ?? [])).filter(
      ({ object }) => !namespace || !object.namespace || object.namespace === namespace,
    );
    const closeness = ({ object, target }: Held) => nearness(from, target) + (object.namespace ? 0.25 : 0);
    const seen = matching.filter(({ target }) => sees(from, target));
    if (seen.length > 0) return seen.toSorted((a, b) => closeness(b) - closeness(a)).map(({ object }) => object);

    // Two roots may be one cluster. A source that all roots agree on cannot mix clusters up; values could.
    const versions = uniqueBy(matching, ({ object }) => JSON.stringify(object.body.spec)).map(({ object }) => object);
    return versions.length === 1 && !holdsData(versions[0]!) ? versions : [];
  }
}
