import type { Rendering } from '../../model/render.ts';
import type { Target } from '../../model/target.ts';
import type { Build } from '../../render/kustomize/build.ts';
import { knownBody, type Outlined } from '../../render/kustomize/outline.ts';
import { literalSlot } from '../../render/slot.ts';
import { groupBy, once } from '../../system/collections.ts';
import type { Image } from './idle.ts';
import { resourceLocator } from './locate.ts';
import { outcomesOf } from './outcomes.ts';
import { slotOf } from './slot.ts';
import { subjectsLike } from './subject.ts';
import { traceImage } from './traced.ts';
import { Walk } from './walk.ts';

/** Ties Kustomize's output to the lines that gave it. */
export async function traceBuild(build: Build, built: Outlined[], target: Target): Promise<Rendering> {
  const walk = new Walk(build.root);
  const byKind = groupBy(walk.subjects, ({ kind }) => kind);
  const images: Image[] = [];

  const resources = built.map((resource) => {
    const { outline: _, ...scanned } = resource;
    const body = knownBody(resource);
    const subjects = once(() => subjectsLike(resource, byKind.get(resource.kind) ?? []));
    const locate = resourceLocator(body, subjects, build.root.kustomization.locate);
    const slots = resource.images.map((found) => {
      const traced = traceImage(found, body, subjects());
      const slot = slotOf(traced, literalSlot(target, resource, found, locate), walk);
      images.push({ ...traced, slot });
      return slot;
    });
    return { ...scanned, locate, slots };
  });
  return { resources, outcomes: await outcomesOf(images, walk, build, target) };
}
