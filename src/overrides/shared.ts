import type { Resource, ResourceType } from '../model/resource.ts';
import { isTigera, isTigeraOperator, TIGERA_MARKERS } from './tigera/kinds.ts';

const MIRROR_SETS = ['ImageDigestMirrorSet', 'ImageTagMirrorSet', 'ImageContentSourcePolicy'];

export const isMirrorSet = ({ group, kind }: ResourceType): boolean =>
  group.endsWith('.openshift.io') && MIRROR_SETS.includes(kind);

/** Whether a resource bears on the images of other targets. */
export const isShared = (resource: Resource): boolean =>
  isMirrorSet(resource) || isTigera(resource) || isTigeraOperator(resource);

/** Fixed strings, one of which is in any file that declares a shared resource. */
export const SHARED_MARKERS = [...TIGERA_MARKERS, ...MIRROR_SETS];
