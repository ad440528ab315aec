import type { Field } from '../field.ts';

function holds(expression: Field, labels: Map<string, string>): boolean {
  const value = labels.get(expression.get('key').required());
  const listed = expression
    .get('values')
    .list()
    .some((item) => (item.text() ?? '') === value);
  const operator = expression.get('operator');
  const outcomes = new Map([
    ['In', listed],
    ['NotIn', !listed],
    ['Exists', value !== undefined],
    ['DoesNotExist', value === undefined],
  ]);
  const outcome = outcomes.get(operator.required());
  if (outcome === undefined) throw operator.fault(`must be one of ${[...outcomes.keys()].join(', ')}`);
  return outcome;
}

/** A Kubernetes label selector. An absent one selects everything. */
export const selects = (selector: Field, labels: Map<string, string>): boolean =>
  selector
    .get('matchLabels')
    .entries()
    .every(([key, value]) => labels.get(key) === (value.text() ?? '')) &&
  selector
    .get('matchExpressions')
    .list()
    .every((expression) => holds(expression, labels));
