import type { Target } from '../model/target.ts';
import { holdsData } from '../render/scan.ts';
import { isWithin, lineageOf } from '../repo/paths.ts';
import { groupBy, remember, uniqueBy } from '../system/collections.ts';
import type { Kept } from './kept.ts';

interface Held {
  object: Kept;
  target: Target;
}

const stepsUpTo = (from: Target, to: Target) =>
  from.key === to.key ? -1 : lineageOf(from.dir).findIndex((dir) => isWithin(to.dir, dir));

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
      ({ object, target }) =>
        (!namespace || !object.namespace || object.namespace === namespace) &&
        (target.variant === undefined || target.variant === from.variant),
    );
    const own = matching.filter(({ target }) => target.cluster === undefined || target.cluster === from.cluster);
    const distance = ({ object, target }: Held) =>
      (target.cluster === from.cluster ? 0 : 1000) + 2 * stepsUpTo(from, target) + (object.namespace ? 0 : 1);
    if (own.length > 0) return own.toSorted((a, b) => distance(a) - distance(b)).map(({ object }) => object);

    // Two roots may be one cluster. A source that all roots agree on cannot mix clusters up; values could.
    const objects = matching.map(({ object }) => object);
    const versions = uniqueBy(objects, ({ body }) => JSON.stringify(body.spec));
    return versions.length === 1 && !holdsData(versions[0]!) ? versions : [];
  }
}
