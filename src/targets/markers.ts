import { GITOPS_MARKERS, mayHoldGitOps } from '../gitops/kinds.ts';
import { sharedMarkers } from '../overrides/providers.ts';
import { PathSet } from '../repo/path-set.ts';
import { type Revision, throughLinks } from '../repo/revision.ts';
import { RenderError } from '../system/errors.ts';

const LOCAL_DEPENDENCY = 'file://';

/** One search of the repository for these spares reading its charts and rendering its targets. */
export const MARKERS = [LOCAL_DEPENDENCY, ...GITOPS_MARKERS, ...sharedMarkers()];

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
    try {
      if (/(^|\/)(Chart|requirements)\.yaml$/.test(file)) dependent.push(file);
      else if (mayHoldGitOps(tree.text(file))) gitOps.push(file);
      else if (sharedMarkers().some((marker) => tree.text(file).includes(marker))) shared.push(file);
    } catch (error) {
      if (!(error instanceof RenderError)) throw error;
    }
  }
  return {
    hasGitOps: gitOps.length > 0,
    farReaching: new PathSet(throughLinks([...gitOps, ...shared], { tree, links })),
    leadingOut: new PathSet([...dependent, ...links]),
  };
}
