import { type Name, parseName } from '../images/name.ts';
import type { Problem, ResolvedImage } from '../model/record.ts';
import { isAllowed } from '../policy/match.ts';
import { listsFor, type Policy } from '../policy/policy.ts';
import type { Answer } from '../registry/lookup.ts';
import { once } from '../system/collections.ts';
import { type Objection, problemAbout, versionOffset } from './image-rule.ts';
import { standingOf } from './standing.ts';

const NO_ALLOW: Answer = {
  state: 'unknown',
  reason: 'only registries under "allow" are asked, and the policy has no such list. Add one, or pass --allow',
};

const registryCode = once(() => import('../registry/lookup.ts'));
const lookUp = async (name: Name) => (await registryCode()).lookUp(name);

/** There is no answer for what is not a whole name, or lies outside `allow`: its host could be anyone's. */
async function answerFor(image: string, variant: string | undefined, policy: Policy): Promise<Answer | undefined> {
  const name = parseName(image);
  if (!name.valid || !isAllowed(policy, variant, image)) return undefined;
  return listsFor(policy, variant).allow ? lookUp(name) : NO_ALLOW;
}

function objectionTo({ image, slot }: ResolvedImage, answer: Answer): Objection {
  const offset = versionOffset(image);
  if (answer.state === 'unknown') {
    return { rule: 'unverified-image', message: `${image} could not be verified: ${answer.reason}.`, offset };
  }
  const message = `${image} is not in its registry, which answered 404. Push or mirror it, or correct the name.`;
  if (!slot.assumed) return { rule: 'missing-image', message, offset };
  const doubt = "The name comes from another version of the operator, so the cluster's may differ.";
  return { rule: 'missing-image', message: `${message} ${doubt}`, offset, atMost: 'warning' };
}

/** An image that is invalid, unresolved or not allowed has a finding of its own, and is not asked for. */
export async function verifyImages(images: ResolvedImage[], policy: Policy): Promise<Problem[]> {
  const problems = images
    .filter((resolved) => standingOf(resolved, policy).is === 'allowed')
    .map(async (resolved) => {
      const answer = await answerFor(resolved.image, resolved.slot.target.variant, policy);
      return !answer || answer.state === 'present' ? [] : [problemAbout(resolved, objectionTo(resolved, answer))];
    });
  return (await Promise.all(problems)).flat();
}

/** The names that are not known to exist. One is asked for if the policy, or any of its variants, allows it. */
export async function missingNames(names: string[], policy: Policy): Promise<Set<string>> {
  const variants = [undefined, ...Object.keys(policy.variants)];
  const exists = async (name: string) => {
    const answers = await Promise.all(variants.map((variant) => answerFor(name, variant, policy)));
    return answers.some((answer) => answer?.state === 'present');
  };
  const present = await Promise.all(names.map(exists));
  return new Set(names.filter((_, index) => !present[index]));
}
