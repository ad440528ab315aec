import { ABSENT, ENCRYPTED } from '../gitops/stand-ins.ts';
import type { Placeholder } from '../images/placeholder.ts';
import { listsFor } from '../policy/policy.ts';
import type { ImageRule } from './image-rule.ts';

function explain(image: string, { text }: Placeholder): string {
  if (text === ABSENT) return 'Part of the image is not in this repository, so its registry is unknown. Write it out.';
  if (text === ENCRYPTED || text.startsWith('ENC['))
    return 'The image is encrypted, so its registry is unknown. Leave image names unencrypted.';
  const unknown = `${image} cannot be judged, because ${text === image ? 'it' : text} is filled in later.`;
  const variable = /^\$[{(]?(\w+)(?:[})]?$|:?[-=])/.exec(text)?.[1];
  return variable === undefined
    ? `${unknown} Write the registry out, or check the rendered output.`
    : `${unknown} Write the registry out, or give ${variable} under "variables" in the policy.`;
}

export const unresolvedImage: ImageRule = ({ resolved: { image, slot }, standing, policy }) => {
  if (standing.is !== 'unresolved') return undefined;
  const matters = listsFor(policy, slot.target.variant).allow !== undefined || 'unresolved-image' in policy.rules;
  return {
    rule: 'unresolved-image',
    message: explain(image, standing.placeholder),
    offset: standing.placeholder.offset,
    ...(!matters && { atMost: 'warning' }),
  };
};
