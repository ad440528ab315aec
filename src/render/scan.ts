import { declaresTargets, holdsTemplates, isReferent, optsOutOfVariables } from '../gitops/kinds.ts';
import { findImages, holdsNoImages } from '../images/find.ts';
import type { Scanned, Scanner } from '../model/render.ts';
import type { ResourceType } from '../model/resource.ts';
import { claims } from '../overrides/providers.ts';
import { isShared } from '../overrides/shared.ts';
import type { Policy } from '../policy/policy.ts';
import { remember } from '../system/collections.ts';
import { type ReadResource, readResources, type Skip } from '../yaml/resources.ts';

export const holdsData = ({ group, kind }: ResourceType): boolean =>
  group === '' && (kind === 'ConfigMap' || kind === 'Secret');

/** `keepData` keeps ConfigMaps and Secrets, for GitOps objects to refer to. */
export function createScanner(policy: Policy, keepData: boolean): Scanner {
  const isClaimed = (type: ResourceType) => claims(type, policy) || declaresTargets(type) || isReferent(type);
  const isKept = (type: ResourceType) => isClaimed(type) || (keepData && holdsData(type));
  const isTaught = ({ kind }: ResourceType) => policy.imageFields.some((field) => field.kind === kind);
  const skipped = new Map<string, boolean>();
  const skip: Skip = (type) =>
    remember(skipped, `${type.group}/${type.kind}`, () => holdsNoImages(type) && !isKept(type) && !isTaught(type));

  function search(resource: ReadResource): Scanned {
    const { body, ...scanned } = resource;
    const images =
      skip(resource) || (isClaimed(resource) && !holdsTemplates(resource))
        ? []
        : findImages(resource, policy.imageFields);
    const keepsBody = isKept(resource) || isShared(resource) || optsOutOfVariables(body);
    return keepsBody ? { ...scanned, images, body } : { ...scanned, images };
  }

  return {
    skip,
    search,
    scan: (text) => detached(readResources(text, skip).map(search)),
  };
}

/** A string cut from a file keeps the whole file in memory. A copy does not. */
export const detached = (scanned: Scanned[]): Scanned[] => JSON.parse(JSON.stringify(scanned));
