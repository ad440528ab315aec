import type { Target } from '../model/target.ts';
import { matchesPath } from '../policy/match.ts';
import { dirOf, nameOf } from '../repo/paths.ts';
import { groupBy, uniqueBy } from '../system/collections.ts';
import { declaredTargets } from './declared.ts';
import type { Side } from './side.ts';
import { survey } from './survey.ts';
import { targetOf } from './target.ts';

/** A target that discovery found, and the paths by which another can claim it. */
export interface Candidate {
  target: Target;
  paths: string[];
}

export interface Discovery {
  declared: Target[];
  /** Manifest files that no declared target or kustomization claims. */
  manifests: string[];
  /** Root kustomizations and charts. */
  built: Candidate[];
}

function chartCandidates(dir: string, ciValues: string[]): Candidate[] {
  return [undefined, ...ciValues].map((file) => {
    const name = file === undefined ? dir : `${dir} (ci/${nameOf(file)})`;
    const values = file === undefined ? [] : [{ file }];
    return { target: targetOf({ name, spec: { kind: 'chart', chart: dir, values } }), paths: [dir] };
  });
}

function kustomizationCandidate(file: string): Candidate {
  const dir = dirOf(file);
  return { target: targetOf({ name: dir, spec: { kind: 'kustomize', dir } }), paths: [file] };
}

export const manifestCandidates = (files: string[]): Candidate[] =>
  [...groupBy(files, dirOf)].map(([dir, paths]) => ({
    target: targetOf({ name: dir, spec: { kind: 'manifests', files: paths, discovered: true } }),
    paths,
  }));

export const isExcluded = ({ policies }: Side, file: string): boolean =>
  policies.every(({ exclude }) => exclude.some((pattern) => matchesPath(file, pattern)));

/** What is deployed as far as that shows without rendering. Whatever another target builds on is left out. */
export function discover(side: Side): Discovery {
  const { input } = side.revision;
  if (input !== undefined) {
    return {
      declared: [targetOf({ name: input, spec: { kind: 'manifests', files: [input] } })],
      manifests: [],
      built: [],
    };
  }
  const { charts, kustomizations, manifests } = survey(side.revision, (file) => isExcluded(side, file));
  const declared = declaredTargets(side.policies, side.revision.tree);
  const candidates = [
    ...uniqueBy(kustomizations, dirOf).map(kustomizationCandidate),
    ...[...charts].flatMap(([dir, ciValues]) => chartCandidates(dir, ciValues)),
  ];
  const partsOf = ({ target, paths }: Candidate) => side.claims(target).filter((path) => path !== paths[0]);

  const parts = new Set(candidates.flatMap(partsOf));
  const covered = new Set(declared.flatMap((target) => side.claims(target)));
  const built: Candidate[] = [];
  // The second pass finds a cycle of bases, in which each is a part of another and nobody would report it.
  for (const asPart of [false, true]) {
    for (const candidate of candidates) {
      const path = candidate.paths[0]!;
      if (parts.has(path) !== asPart || covered.has(path)) continue;
      built.push(candidate);
      for (const part of partsOf(candidate)) covered.add(part);
    }
  }
  return { declared, built, manifests: manifests.filter((file) => !covered.has(file)) };
}
