import { showResource } from '../model/resource.ts';
import type { Target } from '../model/target.ts';
import { isShared } from '../overrides/shared.ts';
import { holdsData } from '../render/scan.ts';
import { kustomizationNames } from '../render/kustomize/file.ts';
import { groupBy } from '../system/collections.ts';
import type { Graph } from './expand.ts';
import type { Side } from './side.ts';
import { isDiscovered } from './target.ts';

export interface Planned {
  side: Side;
  graph: Graph;
}

const isLoose = (target: Target) => isDiscovered(target) && target.cluster === undefined;

/** The objects that other targets rely on. A namespace may come from whatever deploys them, so it does not count. */
const reliedOn = ({ opened }: Graph) =>
  [...opened].flatMap(([target, objects]) =>
    objects
      .filter((object) => isShared(object) || holdsData(object))
      .map(({ kind, name }) => ({ target, id: showResource({ kind, name }) })),
  );

/** The paths by which another target would take this one in. */
const entrances = ({ spec, dir }: Target): string[] =>
  spec.kind === 'manifests' ? spec.files : [dir, ...kustomizationNames(dir)];

/**
 * A change can stop deploying a mirror set, an ImageSet or a ConfigMap and leave its file, which discovery then takes for
 * a root. Marks such roots, so that their objects no longer count for the rest. Tells whether it marked any.
 */
export function markDropped(head: Planned, base: Planned): boolean {
  const loose = reliedOn(head.graph).filter(({ target }) => isLoose(target) && !target.dropped);
  if (loose.length === 0) return false;
  const holders = groupBy(reliedOn(base.graph), ({ id }) => id);
  const remaining = new Set(head.graph.targets.map(({ key }) => key));
  const namesBefore = new Set(base.graph.targets.filter(isDiscovered).map(({ name }) => name));
  const freed = head.graph.targets.filter((target) => isLoose(target) && !namesBefore.has(target.name));

  const letGo = (holder: Target, root: Target) =>
    holder.cluster !== undefined ||
    (remaining.has(holder.key) && base.side.claims(holder).some((path) => entrances(root).includes(path)));
  for (const { target, id } of loose) {
    const former = (holders.get(id) ?? []).map((held) => held.target);
    const wasLoose = former.some(
      (holder) => isLoose(holder) && holder.name === target.name && holder.spec.kind === target.spec.kind,
    );
    const holder = wasLoose ? undefined : former.find((each) => letGo(each, target));
    if (holder) target.dropped ??= { id, by: holder.name, along: new Set([target, ...freed]) };
  }
  return loose.some(({ target }) => target.dropped);
}

export const droppedNotes = ({ targets }: Graph): string[] =>
  targets.flatMap(({ name, dropped }) =>
    dropped
      ? `${dropped.by} no longer deploys ${dropped.id}, so what is left in ${name} counts for no other target. If it is applied another way, list it in the policy's "targets".`
      : [],
  );
