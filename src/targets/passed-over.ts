import { POLICY_FILES } from '../policy/load.ts';
import { looksLikeManifest, MANIFEST_FILE } from '../render/manifest-file.ts';
import { PathSet } from '../repo/path-set.ts';
import { dirOf, isWithin } from '../repo/paths.ts';
import type { Repository } from '../repo/repository.ts';
import type { Revision } from '../repo/revision.ts';
import { some } from '../report/wording.ts';
import { unlessBroken } from '../system/broken.ts';
import { isExcluded } from './discover.ts';
import type { Scopes } from './scope.ts';
import { isNeverDeployed } from './survey.ts';

const TEMPLATE_FILE = /\.(?:j2|jinja2?|(?:go)?tmpl|(?:tf)?tpl|templ(?:ate)?|erb|envsubst|ya?ml\.in)$/;
const NAMES_IMAGE = /image["']? *:/i;

export async function sparseNotes(repository: Repository): Promise<string[]> {
  const { length } = (await repository.listing()).absent.filter((file) => MANIFEST_FILE.test(file));
  return length > 0
    ? [`The checkout is sparse: ${length} YAML or JSON files are not in it, and were not checked.`]
    : [];
}

export function unusedPolicyNotes({ files }: Revision, used = ''): string[] {
  const isPolicy = (file: string) => file.includes('/.') && POLICY_FILES.some((name) => file.endsWith(`/${name}`));
  const [first, ...more] = files.filter((file) => isPolicy(file) && file !== used && isWithin(file, dirOf(used)));
  const others = more.length > 0 ? `, nor ${more.length} more` : '';
  return first
    ? [`The policy ${first} was not used${others}. A folder's policy holds for a run that starts there.`]
    : [];
}

/** Manifests with images that another tool fills in, such as Ansible's. Their file names keep them from discovery. */
export function templateNotes({ head: { side, graph }, base }: Scopes, paths?: PathSet): string[] {
  const { tree, files } = side.revision;
  const named = (base?.side.revision.changed ?? files).filter(
    (file) => TEMPLATE_FILE.test(file) && (paths?.overlaps([file]) ?? true) && !isExcluded(side, file),
  );
  const templates = named.filter((file) => {
    if (isNeverDeployed(tree, file)) return false;
    const text = unlessBroken(() => tree.text(file)) ?? '';
    return NAMES_IMAGE.test(text) && looksLikeManifest(text);
  });
  if (templates.length === 0) return [];
  const deployed = new PathSet(graph.targets.flatMap((target) => side.claims(target)));
  const unseen = templates.filter((file) => !deployed.overlaps([file]));
  return unseen.length > 0
    ? [`Templates with images were not judged: ${some(unseen)}. Check what they render to.`]
    : [];
}
