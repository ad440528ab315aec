import { GITOPS_MARKERS, mayHoldGitOps } from '../gitops/kinds.ts';
import { SHARED_MARKERS } from '../overrides/shared.ts';
import { PathSet } from '../repo/path-set.ts';
import { type Revision, throughLinks } from '../repo/revision.ts';
import { unlessBroken } from '../system/broken.ts';

const LOCAL_DEPENDENCY = 'file://';
/** Charts show GitOps objects as examples, in comments and in the templates of their READMEs. */
const withoutExamples = (file: string, text: string) =>
  file.endsWith('.md.gotmpl') ? '' : text.replace(/^[ \t]*#.*/gm, '');

/** One search of the repository for these spares reading its charts and rendering its targets. */
export const MARKERS = [LOCAL_DEPENDENCY, ...GITOPS_MARKERS, ...SHARED_MARKERS];

export interface Marked {
  hasGitOps: boolean;
  /** Files that bear on other targets. Whatever reads one is rendered in every run. */
  farReaching: PathSet;
  /** A chart that holds none of these reads nothing outside its folder. */
  leadingOut: PathSet;
}

export async function findMarked({ tree, links, mentioning }: Revision): Promise<Marked> {
  const [gitOps, shared, dependent]: [string[], string[], string[]] = [[], [], []];
  for (const file of await mentioning(MARKERS)) {
    if (/(^|\/)(Chart|requirements)\.yaml$/.test(file)) {
      dependent.push(file);
      continue;
    }
    const text = withoutExamples(file, unlessBroken(() => tree.text(file)) ?? '');
    if (mayHoldGitOps(text)) gitOps.push(file);
    else if (SHARED_MARKERS.some((marker) => text.includes(marker))) shared.push(file);
  }
  return {
    hasGitOps: gitOps.length > 0,
    farReaching: new PathSet(throughLinks([...gitOps, ...shared], { tree, links })),
    leadingOut: new PathSet([...dependent, ...links]),
  };
}
