import { isMapping, listAt, type Resource, stringAt, valueAt } from '../model/resource.ts';
import { child, isText, keyOf, lineage, type Site, type Text, textAt } from './site.ts';

const POD_LISTS = new Set(['containers', 'initContainers', 'ephemeralContainers']);
const CONTAINER_KEY = /containers?$|^(?:steps|sidecars|script|stepTemplate)$/i;
const BUILT_IN = new Set(['', 'apps', 'batch', 'extensions']);

export const isBuiltIn = ({ group }: Resource): boolean => BUILT_IN.has(group);

/** Whether a mapping stands where containers do, in any resource or embedded document. */
export const isContainer = (mapping: Site): boolean => isMapping(mapping.value) && CONTAINER_KEY.test(keyOf(mapping));

/** Whether a mapping is a container that Kubernetes gets as it is written, and not one that an operator completes. */
export function isPodContainer(mapping: Site, resource: Resource): boolean {
  const { key, parent: list, host } = mapping;
  if (host || typeof key !== 'number' || !POD_LISTS.has(keyOf(list))) return false;
  if (isBuiltIn(resource)) return true;
  const spec = list?.parent;
  return spec?.key === 'spec' && spec.parent?.key === 'template' && !isMapping(child(mapping, 'image').value);
}

/** OpenShift writes the image of an image stream over that of a container which a trigger names. */
function isTriggered(container: Site): boolean {
  const name = textAt(container, 'name');
  return lineage(container).some(({ value }) => {
    const annotation = stringAt(value, 'metadata', 'annotations', 'image.openshift.io/triggers');
    return (
      annotation?.replaceAll('\\', '').includes(`=="${name}")`) ||
      listAt(value, 'triggers').some((trigger) => listAt(trigger, 'imageChangeParams', 'containerNames').includes(name))
    );
  });
}

/** Whether a container's workload has what the API server demands, which a patch or a pod template leaves out. */
function isInWholeWorkload(container: Site, { group, kind, body }: Resource): boolean {
  if (group === 'batch') return textAt(container.parent?.parent ?? container, 'restartPolicy') !== undefined;
  const isWorkload = group === 'apps' || (group === 'argoproj.io' && kind === 'Rollout');
  return isWorkload && isMapping(valueAt(body, ['spec', 'selector'])) && !hasPatchDirective(container);
}

const hasPatchDirective = (site: Site): boolean =>
  lineage(site).some(({ value }) => isMapping(value) && Object.keys(value).some((key) => key.startsWith('$')));

/** A pod container's image as text. What is not a string is spelled so that it cannot pass for a name. */
export function containerImage(container: Site, resource: Resource): Text | undefined {
  const image = child(container, 'image');
  const { value } = image;
  if ((value === undefined && !isInWholeWorkload(container, resource)) || isTriggered(container)) return undefined;
  if (isText(image)) return image;
  // What is not written has no line, so the container's name stands for it.
  if (value === undefined) return { ...child(container, 'name'), value: '' };
  if (value === null) return { ...image, value: '' };
  if (typeof value === 'object') return { ...image, value: isMapping(value) ? '!!map' : '!!seq' };
  return { ...image, value: `!!${typeof value === 'boolean' ? 'bool' : 'float'} ${String(value)}` };
}

/** The `reference` of a pod's image volume. */
export function volumeImage(mapping: Site): Text | undefined {
  if (mapping.key !== 'image' || keyOf(mapping.parent) !== 'volumes') return undefined;
  const reference = child(mapping, 'reference');
  return isText(reference) ? reference : undefined;
}
