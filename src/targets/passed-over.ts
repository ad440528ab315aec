import { POLICY_FILES } from '../policy/load.ts';
import { MANIFEST_FILE } from '../render/manifest-file.ts';
import { dirOf, isWithin } from '../repo/paths.ts';
import type { Repository } from '../repo/repository.ts';
import type { Revision } from '../repo/revision.ts';

export async function sparseNotes(repository: Repository): Promise<string[]> {
  const { length } = (await repository.listing()).absent.filter((file) => MANIFEST_FILE.test(file));
  return length > 0
    ? [`The checkout is sparse: ${length} YAML or JSON files are not in it, and were not checked.`]
    : [];
}

export function unusedPolicyNotes({ files }: Revision, used = ''): string[] {
  const endings = POLICY_FILES.map((name) => `/${name}`);
  const isPolicy = (file: string) => endings.some((ending) => file.endsWith(ending));
  const [first, ...more] = files.filter((file) => isPolicy(file) && file !== used && isWithin(file, dirOf(used)));
  const others = more.length > 0 ? `, nor ${more.length} more` : '';
  return first
    ? [`The policy ${first} was not used${others}. A folder's policy holds for a run that starts there.`]
    : [];
}
