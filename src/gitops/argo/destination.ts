import type { Surroundings } from '../../model/gitops.ts';
import { stringAt } from '../../model/resource.ts';
import { showUrl } from '../../sources/redirect.ts';
import type { Field } from '../field.ts';
import { storedIn } from '../flux/stored.ts';
import { ARGO_SECRET_TYPE } from '../kinds.ts';

const IN_CLUSTER = /^(?:in-cluster|https:\/\/kubernetes\.default(?:\.svc(?:\.cluster\.local)?)?)$/;

const plain = (text: string | undefined) => text?.trim().replace(/(?::443)?\/?$/, '');

/** The name and URL of each cluster whose Secret is in the repository, nearest first. */
const registered = ({ all }: Surroundings) =>
  all('Secret')
    .filter(({ body }) => stringAt(body, 'metadata', 'labels', ARGO_SECRET_TYPE) === 'cluster')
    .map(storedIn)
    .map((data) => ['server', 'name'].map((key) => plain(data.get(key)?.value)));

/** The cluster's URL if that is known, else its name. Undefined for the one that Argo CD runs in. */
export function argoDestination(spec: Field, surroundings: Surroundings): string | undefined {
  const written = plain(spec.get('destination', 'server').text() ?? spec.get('destination', 'name').text());
  if (written === undefined || IN_CLUSTER.test(written)) return undefined;
  const names = registered(surroundings).find((both) => both.includes(written)) ?? [];
  if (names.some((name) => name && IN_CLUSTER.test(name))) return undefined;
  return showUrl(names.find((name) => name?.includes('://')) ?? written);
}
