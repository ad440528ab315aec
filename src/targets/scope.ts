import type { CheckOptions } from '../model/options.ts';
import type { Target } from '../model/target.ts';
import { isShared } from '../overrides/shared.ts';
import { PathSet } from '../repo/path-set.ts';
import { compareText, unique } from '../system/collections.ts';
import { hashOf } from '../system/hash.ts';
import { leadsOn } from './children.ts';
import { markDropped, type Planned } from './dropped.ts';
import { keptObjects } from './kept.ts';
import { Planner } from './plan.ts';
import type { Side } from './side.ts';
import { ancestryOf, nameInCluster, rootOf } from './target.ts';

/** One side's part in a check. */
export interface Scope extends Planned {
  /** What this run reports on. */
  judged: Target[];
}

export interface Selection {
  /** Whether every target is touched, whatever it reads. */
  everything: boolean;
  changed: PathSet;
  paths?: PathSet;
  shard?: CheckOptions['shard'];
  onProgress?: CheckOptions['onProgress'];
}

export interface Scopes {
  head: Scope;
  base?: Scope;
  untouched: number;
}

/** Sums up the resources that bear on other targets' images. */
function sharedDigest({ graph }: Planned): string {
  const shared = [...graph.opened].flatMap(([target, objects]) =>
    objects
      .filter((object) => isShared(object))
      .map(({ body }) => hashOf([target.variant, target.cluster, target.dir, rootOf(target).dropped?.id, body])),
  );
  return shared.toSorted(compareText).join();
}

function touchedKeys(sides: Planned[], { everything, changed, paths }: Selection): Set<string> {
  const all = everything || unique(sides.map(sharedDigest)).length > 1;
  const keys = sides.map(({ graph }) => new Set(graph.targets.map(({ key }) => key)));
  const touched = sides.flatMap(({ side, graph }) =>
    graph.targets
      .filter((target) => all || keys.some((known) => !known.has(target.key)) || changed.overlaps(side.reads(target)))
      .filter((target) => !paths || ancestryOf(target).some((reader) => paths.overlaps(side.reads(reader)))),
  );
  return new Set(touched.map(({ key }) => key));
}

/** Deals out names in order. What a shard finds only by rendering its own part stays with it. */
function dealer(first: Target[], { index, count }: NonNullable<Selection['shard']>): (target: Target) => boolean {
  const dealt = new Map(first.map((target) => [target.key, nameInCluster(target)]));
  const names = new Map(
    unique(dealt.values())
      .toSorted(compareText)
      .map((name, position) => [name, position]),
  );
  return ({ key }) => !dealt.has(key) || names.get(dealt.get(key)!)! % count === index - 1;
}

/** The judged targets that turned out to hold what the plan must know. */
async function renderJudged({ side, graph, judged }: Scope, onRendered: () => void): Promise<Target[]> {
  const renderings = await Promise.all(judged.map((target) => side.render(target).finally(onRendered)));
  return judged.filter((target, index) => {
    const rendering = renderings[index];
    if (!rendering || graph.opened.has(target)) return false;
    return leadsOn(rendering) || keptObjects(side, target, rendering).some((object) => isShared(object));
  });
}

/** Plans both sides, and renders the targets that the change touches. */
export async function renderTouched(head: Side, base: Side | undefined, selection: Selection): Promise<Scopes> {
  const planners = [head, ...(base ? [base] : [])].map((side) => new Planner(side));
  let isMine: ((target: Target) => boolean) | undefined;
  for (;;) {
    const planned = await Promise.all(
      planners.map(async (planner) => ({ side: planner.side, graph: await planner.plan() })),
    );
    if (base && markDropped(planned[0]!, planned[1]!)) continue;
    const keys = touchedKeys(planned, selection);
    const touched = planned.map(({ graph }) => graph.targets.filter(({ key }) => keys.has(key)));
    isMine ??= selection.shard ? dealer(touched.flat(), selection.shard) : () => true;
    const scopes = planned.map((part, index) => ({ ...part, judged: touched[index]!.filter(isMine!) }));

    const total = scopes.reduce((sum, { judged }) => sum + judged.length, 0);
    let done = 0;
    const surprises = await Promise.all(
      scopes.map((scope) => renderJudged(scope, () => selection.onProgress?.(++done, total))),
    );
    if (surprises.flat().length === 0) {
      return { head: scopes[0]!, base: scopes[1], untouched: planned[0]!.graph.targets.length - touched[0]!.length };
    }
    for (const planner of planners) planner.open(surprises.flat());
  }
}
