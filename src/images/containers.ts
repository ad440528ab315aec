import { isMapping, listAt, type Resource, stringAt } from '../model/resource.ts';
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

/** A pod container's image as text. What is not a string is spelled so that it cannot pass for a name. */
export function containerImage(container: Site): Text | undefined {
  const image = child(container, 'image');
  const { value } = image;
  if (value === undefined || isTriggered(container)) return undefined;
  if (isText(image)) return image;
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
