import { childOf } from '../../repo/paths.ts';
import { namesBelow } from '../listing.ts';
import { readsIn } from '../origin.ts';
import { type Content, DECLARE_OR_WAIVE } from '../unknown.ts';
import { matchesGreedily } from './glob.ts';
import { type Folder, overrideFiles, type Source } from './source.ts';

const SKIP_MARK = '+argocd:skip-file-rendering';

function selectedFiles({ field }: Source, { tree, dir }: Folder): string[] {
  const options = field.get('directory');
  const [include, exclude] = [options.get('include').text(), options.get('exclude').text()];
  const recurse = options.get('recurse').flag();
  return namesBelow(tree, dir)
    .filter((name) => /\.(ya?ml|json|jsonnet)$/.test(name) && (recurse || !name.includes('/')))
    .filter((name) => (!include || matchesGreedily(name, include)) && !(exclude && matchesGreedily(name, exclude)))
    .map((name) => childOf(dir, name));
}

/** The plain manifests of a folder, and its Jsonnet as a part that is unknown. */
export function directoryContent(source: Source, folder: Folder): { manifests?: Content; jsonnet?: Content } {
  const { tree, dir, checkout } = folder;
  const overrides = overrideFiles(source, folder);
  const selected = selectedFiles(source, folder).filter((file) => !overrides.includes(file));
  const programs = selected.filter((file) => file.endsWith('.jsonnet'));
  const files = selected.filter((file) => !file.endsWith('.jsonnet') && !tree.bytes(file).includes(SKIP_MARK));

  const manifests: Content = { spec: { kind: 'manifests', files, checkout } };
  if (programs.length === 0) return { manifests };
  const reason = `${programs[0]} is Jsonnet, which is not evaluated. ${DECLARE_OR_WAIVE}.`;
  return {
    manifests: files.length > 0 ? manifests : undefined,
    jsonnet: { spec: { kind: 'unknown', reason }, reads: readsIn(folder, [dir]) },
  };
}
