import { check, inspect } from '../check.ts';
import type { CheckOptions } from '../model/options.ts';
import type { Finding, Report } from '../model/report.ts';
import type { Tree } from '../model/tree.ts';
import { remember } from '../system/collections.ts';
import { NoVerdict } from '../system/errors.ts';
import { decodeText } from '../yaml/text.ts';
import { rewrite } from './changes.ts';
import { savedLike } from './encode.ts';
import { proves } from './prove.ts';

export interface Repair {
  tree: Tree;
  /** The new content of each file. */
  edited: Map<string, Buffer>;
  /** What each file held when its first edit was made. */
  originals: Map<string, Buffer>;
  fixed: Finding[];
  /** What a check says once the files are written. */
  report: Report;
}

const editsOf = (finding: Finding) => finding.fix?.edits ?? [];
const idOf = (finding: Finding) => JSON.stringify([finding.rule, finding.image, editsOf(finding)]);

function withEdits({ tree, edited, originals }: Repair, findings: Finding[]): Map<string, Buffer> | undefined {
  const edits = findings.flatMap(editsOf);
  const bytesOf = (file: string) => edited.get(file) ?? remember(originals, file, () => tree.bytes(file));
  const saved = rewrite(edits, (file) => decodeText(bytesOf(file)))?.map(
    ({ file, after }) => [file, savedLike(bytesOf(file), after)] as const,
  );
  return saved?.every((entry): entry is [string, Buffer] => entry[1] !== undefined)
    ? new Map([...edited, ...saved])
    : undefined;
}

async function attempt(state: Repair, findings: Finding[], options: CheckOptions): Promise<Repair | undefined> {
  const edited = withEdits(state, findings);
  if (!edited) return undefined;
  try {
    const report = await check({ ...options, edited });
    return proves(state.report, report, findings)
      ? { ...state, edited, report, fixed: [...state.fixed, ...findings] }
      : undefined;
  } catch (error) {
    if (error instanceof NoVerdict) return undefined;
    throw error;
  }
}

/**
 * Finds the edits that checking again proves, and writes nothing. All are tried at once, then half as many. Each success
 * gives a fresh report, since one fix can cure other findings, or move the nodes that their edits name.
 */
export async function repair(options: CheckOptions): Promise<Repair> {
  const { report, policy } = await inspect(options);
  let state: Repair = { tree: policy.tree(), edited: new Map(), originals: new Map(), fixed: [], report };
  const tried = new Set<string>();
  for (let size = Infinity; ;) {
    const open = state.report.findings.filter(
      (finding) => finding.status !== 'waived' && editsOf(finding).length > 0 && !tried.has(idOf(finding)),
    );
    // A repaired override often moves its image too, so those go first.
    const overrides = open.filter(({ rule }) => rule === 'ineffective-override');
    const batch = (overrides.length > 0 ? overrides : open).slice(0, size);
    if (batch.length === 0) return state;
    const next = await attempt(state, batch, options);
    if (next || batch.length === 1) for (const finding of batch) tried.add(idOf(finding));
    size = next || batch.length === 1 ? batch.length * 2 : Math.ceil(batch.length / 2);
    if (next && batch.length === (overrides.length || open.length)) size = Infinity;
    state = next ?? state;
  }
}
