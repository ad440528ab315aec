import { listAt, type Resource, type ResourceId, stringAt, valueAt } from '../model/resource.ts';

/** The workload that a live object belongs to, so that a hundred pods are one finding. */
export function ownerOf({ kind, name, namespace, body }: Resource): ResourceId {
  const controller = listAt(body, 'metadata', 'ownerReferences').find(
    (owner) => valueAt(owner, ['controller']) === true,
  );
  const owner = { kind: stringAt(controller, 'kind') ?? kind, name: stringAt(controller, 'name') ?? name, namespace };
  const hash = stringAt(body, 'metadata', 'labels', 'pod-template-hash');
  if (controller && owner.kind === 'ReplicaSet' && hash && owner.name.endsWith(`-${hash}`)) {
    return { ...owner, kind: 'Deployment', name: owner.name.slice(0, -hash.length - 1) };
  }
  // A CronJob names its Jobs for the minute of their schedule.
  const cronJob = controller && owner.kind === 'Job' ? /^(.+)-\d{8,}$/.exec(owner.name)?.[1] : undefined;
  return cronJob ? { ...owner, kind: 'CronJob', name: cronJob } : owner;
}

/** An earlier revision that a Deployment keeps for rollbacks. It runs nothing. */
export const isRetiredRevision = ({ kind, body }: Resource): boolean =>
  kind === 'ReplicaSet' &&
  valueAt(body, ['spec', 'replicas']) === 0 &&
  listAt(body, 'metadata', 'ownerReferences').length > 0;
