import type { Rendering } from '../../model/render.ts';
import type { Target } from '../../model/target.ts';
import type { Build } from '../../render/kustomize/build.ts';
import { knownBody, type Outlined } from '../../render/kustomize/outline.ts';
import { changedTagOf, literalSlot } from '../../render/slot.ts';
import { groupBy, once } from '../../system/collections.ts';
import { resourceLocator } from './locate.ts';
import { outcomesOf } from './outcomes.ts';
import { slotOf } from './slot.ts';
import { subjectsLike } from './subject.ts';
import { type Built, type Image, traceImage } from './traced.ts';
import { Walk } from './walk.ts';

/** Ties Kustomize's output to the lines that gave it. */
export async function traceBuild(build: Build, output: Outlined[], target: Target): Promise<Rendering> {
  const built: Built = { walk: new Walk(build.root), images: [], resources: [] };
  const byKind = groupBy(built.walk.subjects, ({ kind }) => kind);

  for (const resource of output) {
    const { outline: _, ...scanned } = resource;
    const body = knownBody(resource);
    const ofItsKind = byKind.get(resource.kind) ?? [];
    const subjects = once(() => subjectsLike(resource, ofItsKind));
    const locate = resourceLocator(body, subjects, build.root.kustomization.locate);
    const images: Image[] = [];
    for (const found of resource.images) {
      const traced = traceImage(found, body, subjects());
      const slot = slotOf(traced, literalSlot(target, resource, found, locate), built);
      slot.changedTag ??= await changedTagOf(found, locate);
      images.push({ ...traced, slot });
    }
    built.images.push(...images);
    built.resources.push({ ...scanned, locate, slots: images.map(({ slot }) => slot) });
  }
  return { resources: built.resources, outcomes: await outcomesOf(built, build, target) };
}
