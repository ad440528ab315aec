import { valueAt } from '../model/resource.ts';
import { NoVerdict } from '../system/errors.ts';
import { type Clone, FetchError } from './clone.ts';
import { commitAt, type Event, type PullRequest } from './event.ts';

/** With no `commit`, everything is checked. */
export interface Base {
  commit?: string;
  note?: string;
}

const notCheckedOut = (what: string, wanted: string, found: string, remedy: string): NoVerdict =>
  new NoVerdict(
    `The ${what} (${wanted.slice(0, 7)}) is not what was checked out (${found.slice(0, 7)}), ` +
      `so a pass would say nothing about it. ${remedy}`,
  );

/** Whether the checkout is the pull request's head, or the commit that merges it. */
async function checkedOutAs(pull: PullRequest, clone: Clone): Promise<'head' | { mergedInto: string } | undefined> {
  const { id, parents } = await clone.head();
  const [first, second] = parents;
  if (id === pull.head) return 'head';
  return first && second === pull.head ? { mergedInto: first } : undefined;
}

async function pullRequestBase(event: Event, pull: PullRequest, clone: Clone, ref?: string): Promise<Base> {
  const { id } = await clone.head();
  const checkout = await checkedOutAs(pull, clone);
  const onTarget = event.name === 'pull_request_target';
  if (!checkout && (onTarget || ref === undefined)) {
    const remedy = onTarget
      ? 'On pull_request_target, actions/checkout takes the default branch. Run imagegate on pull_request.'
      : 'Leave `ref` out of actions/checkout, and commit nothing before this step; or set the input base.';
    throw notCheckedOut('pull request', pull.head, id, remedy);
  }
  if (ref !== undefined) return namedBase(ref, clone);
  // The event's own base can be older than the merge, and would blame the pull request for other people's commits.
  if (typeof checkout === 'object') return { commit: await clone.obtain(checkout.mergedInto) };
  return namedBase(pull.base, clone);
}

async function mergeGroupBase(event: Event, clone: Clone): Promise<Base> {
  const wanted = commitAt(event, 'merge_group', 'head_sha');
  const { id } = await clone.head();
  if (id !== wanted) throw notCheckedOut('merge group', wanted, id, 'Leave `ref` out of actions/checkout.');
  return { commit: await clone.obtain(commitAt(event, 'merge_group', 'base_sha')) };
}

async function pushBase(event: Event, clone: Clone): Promise<Base> {
  if (valueAt(event.payload, ['deleted']) === true) {
    return { commit: (await clone.head()).id, note: 'The push deletes its branch, so it changes nothing.' };
  }
  const before = commitAt(event, 'before');
  if (/^0+$/.test(before)) return { note: 'The push creates its branch or tag, so everything was checked.' };
  try {
    return { commit: await clone.obtain(before) };
  } catch (error) {
    if (!(error instanceof FetchError)) throw error;
    return { note: `The commit before the push (${before.slice(0, 7)}) cannot be fetched, so everything was checked.` };
  }
}

async function namedBase(ref: string, clone: Clone): Promise<Base> {
  return ref === 'none' ? {} : { commit: await clone.mergeBase((await clone.head()).id, ref) };
}

/** The commit that the event's change is compared with. `ref` is the input `base`. */
export async function findBase(event: Event, clone: Clone, ref?: string): Promise<Base> {
  if (event.pull) return pullRequestBase(event, event.pull, clone, ref);
  if (ref !== undefined) return namedBase(ref, clone);
  if (event.name === 'merge_group') return mergeGroupBase(event, clone);
  return event.name === 'push' ? pushBase(event, clone) : {};
}
