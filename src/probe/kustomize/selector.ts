import { type Mapping, mappingAt, valueAt } from '../../model/resource.ts';
import { matchesWhole } from './pattern.ts';
import { hitsIn } from './route.ts';
import type { Subject } from './subject.ts';

/** A patch's `target`, a replacement's `source`, `select` or `reject`, a variable's `objref`. */
export type Selector = Mapping;

const REQUIREMENT = /^(!?)([^\s!=(]+)\s*(!=|==?|in|notin)?\s*\(?([^()]*)\)?$/;

function labelsOf({ changes }: Subject, field: 'labels' | 'annotations'): Mapping {
  const labels: Mapping = {};
  for (const change of changes) {
    if (change.kind !== 'write') continue;
    const { pointer, data } = change.fragment;
    if (pointer.length === 3 && pointer[0] === 'metadata' && pointer[1] === field) labels[pointer[2]!] = data;
    const hit = hitsIn(change.fragment, ['metadata', field]).find(({ depth }) => depth === 2);
    if (hit) Object.assign(labels, mappingAt(data, ...hit.path));
  }
  return labels;
}

/** Reads Kubernetes' `a=b,c!=d,e in (f,g),!h`. */
function satisfies(selector: string, labels: Mapping): boolean {
  return (selector.match(/(?:[^,(]|\([^()]*\))+/g) ?? []).every((requirement) => {
    const [, not, key = '', operator, values = ''] = REQUIREMENT.exec(requirement.trim()) ?? [];
    const label = valueAt(labels, [key]);
    const holds = operator ? values.split(',').some((value) => value.trim() === String(label)) : label !== undefined;
    return holds !== (not === '!' || operator === '!=' || operator === 'notin');
  });
}

export function selects(selector: Selector, subject: Subject): boolean {
  const accepts = (pattern: unknown, values: (string | undefined)[]) =>
    !pattern || values.some((value) => matchesWhole(String(pattern), value ?? 'default'));
  // Of a chart's resources only the ways to their images are kept, so their labels are not known.
  const labelled = (wanted: unknown, field: 'labels' | 'annotations') =>
    typeof wanted !== 'string' || subject.upstream !== undefined || satisfies(wanted, labelsOf(subject, field));
  return (
    accepts(selector.kind, [subject.kind]) &&
    accepts(selector.name, subject.names) &&
    accepts(selector.namespace, subject.namespaces) &&
    labelled(selector.labelSelector, 'labels') &&
    labelled(selector.annotationSelector, 'annotations')
  );
}

/** What messages call a patch whose target is several resources. */
export const nameOfBroad = ({ kind, name, labelSelector, annotationSelector }: Selector): string =>
  ['The patch for every', kind ?? 'resource', name, labelSelector, annotationSelector].filter(Boolean).join(' ');
