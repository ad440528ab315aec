import type { Claimed } from '../model/resource.ts';
import type { Target } from '../model/target.ts';
import { Field } from './field.ts';

/** Tenants often give one name to the kubeconfig of each cluster, and a namespace to each. */
export function fluxDestination(object: Claimed): string | undefined {
  const config = Field.of(object).get('spec', 'kubeConfig');
  const name = ['secretRef', 'configMapRef'].map((key) => config.get(key, 'name').text()).find(Boolean);
  return name && [object.namespace, name].filter(Boolean).join('/');
}

/** The cluster of a target that an object in `parent` declares. */
export function clusterOf(destination: string | undefined, { cluster }: Target): string | undefined {
  if (destination === undefined) return cluster;
  return destination.includes('://') ? destination : `${cluster} → ${destination}`;
}
