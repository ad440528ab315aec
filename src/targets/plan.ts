import type { Target } from '../model/target.ts';
import { PathSet } from '../repo/path-set.ts';
import { compareText, groupBy, once, remember, unique } from '../system/collections.ts';
import { NoVerdict } from '../system/errors.ts';
import { type Candidate, discover, manifestCandidates } from './discover.ts';
import { emptyGraph, expand, type Graph, intern } from './expand.ts';
import type { Side } from './side.ts';
import { rootName, rootOf } from './target.ts';

const MAX_ROUNDS = 40;

/** For each path, the roots whose GitOps objects deploy it. */
type Claims = Map<string, Set<string>>;

const isClaimed = (claims: Claims, path: string, byOtherThan: Target) =>
  [...(claims.get(path) ?? [])].some((root) => root !== rootName(byOtherThan));

/**
 * Finds all that one side deploys. A GitOps object can refer to one that is not yet rendered, and can claim a folder that
 * was taken for a root, so the graph is drawn again until it stays the same.
 */
export class Planner {
  readonly #discovery = once(() => discover(this.side));
  readonly #forced = new Set<string>();
  readonly #searched = new Set<string>();
  readonly #holdingData = new PathSet();
  #graph = emptyGraph();
  #claims: Claims = new Map();

  constructor(readonly side: Side) {}

  /** Follows these targets' objects in the next plan, though no marker gave them away. */
  open(targets: Target[]): void {
    for (const { key } of targets) this.#forced.add(key);
  }

  async plan(): Promise<Graph> {
    // Manifests cost little, and what they lead to spares building most other candidates.
    if (this.side.marked.hasGitOps && this.#graph.targets.length === 0) await this.#settle([]);
    return this.#settle(this.#discovery().built);
  }

  async #settle(built: Candidate[]): Promise<Graph> {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const before = this.#graph;
      await this.#draw(built);
      const { targets, opened, dataNames } = this.#graph;
      const searchedMore = await this.#searchFor(dataNames);
      const plain = [before.targets, targets].every((all) => all.every(({ parent }) => !parent));
      const same =
        opened.size === before.opened.size &&
        targets.length === before.targets.length &&
        targets.every((target, index) => target === before.targets[index]);
      if (!searchedMore && (plain || same)) return this.#graph;
    }
    throw new NoVerdict('The GitOps objects keep redefining each other, so what is deployed cannot be settled.');
  }

  async #draw(built: Candidate[]): Promise<void> {
    const { side } = this;
    const { declared, manifests } = this.#discovery();
    const unclaimed = ({ target, paths }: Candidate) => paths.filter((path) => !isClaimed(this.#claims, path, target));
    const files = this.#claims.size === 0 ? manifests : manifestCandidates(manifests).flatMap(unclaimed);
    const candidates = [...manifestCandidates(files), ...built.filter((candidate) => unclaimed(candidate).length > 0)];
    const paths = new Map(candidates.map((candidate) => [intern(side, candidate.target), candidate.paths]));
    const roots = [...declared, ...paths.keys()];

    this.#graph = await expand(roots, {
      side,
      expected: this.#graph.opened,
      mustOpen: (target) => this.#mustOpen(target),
      replaces(child, root) {
        const claimed = new Set(side.claims(child));
        return paths.get(root)?.every((path) => claimed.has(path)) ?? false;
      },
    });
    this.#claims = this.#collectClaims(paths);
  }

  #mustOpen(target: Target): boolean {
    const { spec } = target;
    if (spec.kind === 'helmfile' || (spec.kind === 'manifests' && spec.generated) || this.#forced.has(target.key))
      return true;
    const reads = this.side.reads(target);
    return this.side.marked.farReaching.overlaps(reads) || this.#holdingData.overlaps(reads);
  }

  /** A root that an earlier one claims gives up its own claims, or two that deploy each other would both go. */
  #collectClaims(paths: Map<Target, string[]>): Claims {
    const claims: Claims = new Map();
    const children = this.#graph.targets.filter(({ parent }) => parent);
    for (const [root, subtree] of groupBy(children, rootOf)) {
      if (paths.get(root)?.every((path) => isClaimed(claims, path, root))) continue;
      for (const path of subtree.flatMap((child) => this.side.claims(child))) {
        remember(claims, path, () => new Set<string>()).add(rootName(root));
      }
    }
    return claims;
  }

  async #searchFor(dataNames: string[]): Promise<boolean> {
    const names = unique(dataNames).filter((name) => !this.#searched.has(name) && !name.includes('\n'));
    if (names.length === 0) return false;
    for (const name of names) this.#searched.add(name);
    this.#holdingData.add(await this.side.revision.mentioning(names.toSorted(compareText)));
    return true;
  }
}
