import type { Surroundings } from '../../model/gitops.ts';
import type { Field } from '../field.ts';
import { openRepository, type Origin } from '../origin.ts';

const COMMIT = /^[\da-f]{7,40}$/;
/** A shallow clone has no tags, and a branch is hardly ever named like this. */
const VERSION = /^v?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/;
const RANGE = /[*<>=~^]/;

/** Argo CD's revision does not say whether it is a branch, a tag, a range of tags or a commit. */
async function pinOf(field: Field, surroundings: Surroundings): Promise<string | undefined> {
  const revision = field.settled();
  if (revision === undefined || revision === 'HEAD') return undefined;
  if (revision.startsWith('refs/tags/')) return revision.slice('refs/tags/'.length);
  if ([COMMIT, VERSION, RANGE].some((form) => form.test(revision))) return revision;
  return (await surroundings.tags()).includes(revision) ? revision : undefined;
}

/** `paths` are what is wanted from the repository. */
export function openRevision(
  url: Field,
  revision: Field,
  paths: string[],
  surroundings: Surroundings,
): Promise<Origin> {
  const ref = revision.settled();
  const packaged = url.required().startsWith('oci://');
  const source = {
    url,
    ref: ref === 'HEAD' ? undefined : ref,
    pin: packaged ? undefined : () => pinOf(revision, surroundings),
    packaged,
  };
  return openRepository(source, paths, surroundings);
}
