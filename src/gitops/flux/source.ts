import type { Surroundings } from '../../model/gitops.ts';
import { type Claimed, showResource, stringAt } from '../../model/resource.ts';
import { isWithin } from '../../repo/paths.ts';
import { Field } from '../field.ts';
import { openRepository, type Origin, pathBelow, workingTree } from '../origin.ts';
import { DECLARE_OR_WAIVE, WAIVE } from '../unknown.ts';

const BOOTSTRAP = 'flux-system';

/** A `sourceRef` or `chartRef`, with its namespace filled in. */
export interface Reference {
  field: Field;
  kind: string;
  name: string;
  namespace?: string;
}

export function referenceIn(field: Field, holder: Pick<Claimed, 'namespace'>): Reference {
  if (!field.isSet) throw field.fault('is missing');
  const namespace = field.get('namespace').settled() ?? holder.namespace;
  return { field, kind: field.get('kind').required(), name: field.get('name').required(), namespace };
}

export const missing = (reference: Reference) =>
  reference.field.fault(
    `names ${showResource(reference)}, which is not in this repository. Add that object, or ${WAIVE}`,
  );

export function follow(reference: Reference, { find }: Surroundings): Claimed {
  const found = find(reference.kind, reference.name, reference.namespace);
  if (!found) throw missing(reference);
  return found;
}

/** The files of a source, and the rules by which it leaves some out. */
export interface SourceFiles extends Origin {
  ignore?: string;
}

/** A full reference name pins the source unless it is a branch. */
const pinOfName = (name: string | undefined) => (name?.startsWith('refs/tags/') ? name.slice(10) : undefined);

/** `include` copies another source into this one, where a folder without a kustomization would deploy it unseen. */
function refuseIncluded(spec: Field, paths: string[]): void {
  const wanted = paths.flatMap((path) => pathBelow('.', path) ?? []);
  for (const included of spec.get('include').list()) {
    const to = pathBelow('.', included.get('toPath').text() ?? included.get('repository', 'name').required()) ?? '.';
    if (wanted.some((path) => isWithin(to, path) || isWithin(path, to))) {
      throw included.fault(`copies another repository to ${to}, which is not followed. ${DECLARE_OR_WAIVE}`);
    }
  }
}

function openGit(spec: Field, paths: string[], surroundings: Surroundings): Promise<Origin> {
  refuseIncluded(spec, paths);
  const ref = spec.get('ref');
  const [commit, name, range, tag, branch] = ['commit', 'name', 'semver', 'tag', 'branch'].map((key) =>
    ref.get(key).settled(),
  );
  const pin = async () => commit ?? (name ? pinOfName(name) : (range ?? tag));
  return openRepository(
    { url: spec.get('url'), ref: commit ?? name ?? range ?? tag ?? branch, pin },
    paths,
    surroundings,
  );
}

/** A source that no manifest holds: the Flux Operator or `flux bootstrap` creates it. */
function openImplied(reference: Reference, paths: string[], surroundings: Surroundings): Promise<Origin> | Origin {
  const instance = surroundings
    .all('FluxInstance', reference.namespace)
    .find(
      ({ body, namespace }) =>
        stringAt(body, 'spec', 'sync', 'kind') === reference.kind &&
        (stringAt(body, 'spec', 'sync', 'name') ?? namespace) === reference.name,
    );
  if (instance) {
    const sync = Field.of(instance).get('spec', 'sync');
    const ref = sync.get('ref').settled();
    const packaged = reference.kind !== 'GitRepository';
    return openRepository(
      { url: sync.get('url'), ref, pin: packaged ? undefined : async () => pinOfName(ref), packaged },
      paths,
      surroundings,
    );
  }
  if (reference.kind === 'GitRepository' && reference.name === BOOTSTRAP) return workingTree(surroundings);
  throw missing(reference);
}

/** A Bucket has no URL, so `sources` knows it as `ENDPOINT/BUCKET`. */
function addressOf(kind: string, spec: Field): Field {
  if (kind !== 'Bucket') return spec.get('url');
  const endpoint = spec.get('endpoint');
  return endpoint.holding(`${endpoint.required()}/${spec.get('bucketName').required()}`, endpoint.at);
}

/** Flux reads `semverFilter` only where `semver` decides. */
export const tagFilterIn = (ref: Field): string | undefined =>
  ref.get('semver').text() && !ref.get('digest').text() ? ref.get('semverFilter').settled() : undefined;

/** Opens a GitRepository, OCIRepository or Bucket. `paths` are what the caller wants from it. */
export async function openSource(
  reference: Reference,
  paths: string[],
  surroundings: Surroundings,
): Promise<SourceFiles> {
  const { kind, name, namespace, field } = reference;
  if (!['GitRepository', 'OCIRepository', 'Bucket'].includes(kind)) {
    throw field.fault(`names a ${kind}, which cannot be followed here. Use another kind of source, or ${WAIVE}`);
  }
  const source = surroundings.find(kind, name, namespace);
  if (!source) return openImplied(reference, paths, surroundings);

  const spec = Field.of(source).get('spec');
  const version = ['digest', 'semver', 'tag'].map((key) => spec.get('ref', key).settled()).find(Boolean);
  const origin = await (kind === 'GitRepository'
    ? openGit(spec, paths, surroundings)
    : openRepository(
        { url: addressOf(kind, spec), ref: version, filter: tagFilterIn(spec.get('ref')), packaged: true },
        paths,
        surroundings,
      ));
  return { ...origin, ignore: spec.get('ignore').text() };
}
