import { type Name, parseName } from '../images/name.ts';
import type { Problem, ResolvedImage } from '../model/record.ts';
import { isAllowed } from '../policy/match.ts';
import { listsFor, type Policy } from '../policy/policy.ts';
import type { Answer } from '../registry/lookup.ts';
import { once } from '../system/collections.ts';

const NO_ALLOW: Answer = {
  state: 'unknown',
  reason: 'only registries under "allow" are asked, and the policy has no such list. Add one, or pass --allow',
};

const registryCode = once(() => import('../registry/lookup.ts'));
const lookUp = async (name: Name) => (await registryCode()).lookUp(name);

/** Invalid names, placeholders and registries that are not allowed have findings of their own, and get no answer. */
async function answerFor(image: string, variant: string | undefined, policy: Policy): Promise<Answer | undefined> {
  const name = parseName(image);
  if (!name.valid || !isAllowed(policy, variant, image)) return undefined;
  return listsFor(policy, variant).allow ? lookUp(name) : NO_ALLOW;
}

function problemOf(resolved: ResolvedImage, answer: Answer): Problem {
  const { image, slot } = resolved;
  const { target, resource, container } = slot;
  const detail = () => resolved.trace(image.length - 1);
  const about = { target, resource, container, image, detail };
  if (answer.state === 'unknown') {
    return { ...about, rule: 'unverified-image', message: `${image} could not be verified: ${answer.reason}.` };
  }
  const message = `${image} is not in its registry, which answered 404. Push or mirror it, or correct the name.`;
  if (!slot.assumed) return { ...about, rule: 'missing-image', message };
  const doubt = "The name comes from another version of the operator, so the cluster's may differ.";
  return { ...about, rule: 'missing-image', message: `${message} ${doubt}`, atMost: 'warning' };
}

export async function verifyImages(images: ResolvedImage[], policy: Policy): Promise<Problem[]> {
  const answers = await Promise.all(images.map(({ image, slot }) => answerFor(image, slot.target.variant, policy)));
  return images.flatMap((image, index) => {
    const answer = answers[index];
    return !answer || answer.state === 'present' ? [] : [problemOf(image, answer)];
  });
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
