import { isMapping, type Resource, stringAt } from '../model/resource.ts';
import { isText, keyOf, type Site, type Text } from './site.ts';

const POD_LISTS = new Set(['containers', 'initContainers', 'ephemeralContainers']);
const CONTAINER_KEY = /containers?$|^(?:steps|sidecars|script|stepTemplate)$/i;
const BUILT_IN = new Set(['', 'apps', 'batch', 'extensions']);

/** Whether a mapping stands where containers do, in any resource or embedded document. */
export const isContainer = (mapping: Site): boolean => CONTAINER_KEY.test(keyOf(mapping));

/** Whether a mapping is a container that Kubernetes gets as it is written, and not one that an operator completes. */
export function isPodContainer({ key, parent: list, host }: Site, { group }: Resource): boolean {
  if (host || typeof key !== 'number' || !POD_LISTS.has(keyOf(list))) return false;
  const spec = list?.parent;
  return BUILT_IN.has(group) || (spec?.key === 'spec' && spec.parent?.key === 'template');
}

/** OpenShift fills in a blank image from an image stream. */
const hasTriggers = ({ kind, body }: Resource): boolean =>
  kind === 'DeploymentConfig' || stringAt(body, 'metadata', 'annotations', 'image.openshift.io/triggers') !== undefined;

/** A pod container's image as text. What is not a string is spelled so that it cannot pass for a name. */
export function containerImage(image: Site, resource: Resource): Text | undefined {
  const { value } = image;
  if (value === undefined) return undefined;
  if (isText(image) || value === null) {
    const text = isText(image) ? image : { ...image, value: '' };
    return text.value.trim() === '' && hasTriggers(resource) ? undefined : text;
  }
  if (typeof value === 'object') return { ...image, value: isMapping(value) ? '!!map' : '!!seq' };
  return { ...image, value: `!!${typeof value === 'boolean' ? 'bool' : 'float'} ${String(value)}` };
}
