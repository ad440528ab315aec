import { splitName } from '../../images/name.ts';
import type { Locator } from '../../model/place.ts';
import type { Mapping } from '../../model/resource.ts';
import type { KustomizeEdits } from '../../model/target.ts';
import { componentsIn } from '../components.ts';
import type { Field } from '../field.ts';
import type { Content } from '../unknown.ts';
import { expand, type Folder, type Source } from './source.ts';

/** Reads `[OLD=]NEW[:TAG][@DIGEST]`, the argument of `kustomize edit set image`. */
function imageEntry(text: string): Mapping {
  const cut = text.indexOf('=');
  const { repository, tag, digest } = splitName(text.slice(cut + 1));
  const names = cut < 0 ? { name: repository } : { name: text.slice(0, cut), newName: repository };
  return { ...names, ...(tag && { newTag: tag }), ...(digest && { digest }) };
}

/** An entry of `images` is one string here, so all its fields are in one place. */
const editsLocator =
  (kustomize: Field): Locator =>
  (path, within) =>
    path[0] === 'images' ? kustomize.at(path.slice(0, 2)) : kustomize.at(path, within);

export function kustomizeContent(source: Source, folder: Folder): Content {
  const kustomize = source.field.get('kustomize');
  const edits: KustomizeEdits = {
    images: kustomize.get('images').list((item) => imageEntry(expand(item.text() ?? '', source))),
    sameName: 'replace',
    patches: kustomize.get('patches').list((item) => item.mapping()),
    components: componentsIn(kustomize, folder.tree, folder.dir),
    namespace: kustomize.get('namespace').text(),
    namePrefix: kustomize.get('namePrefix').text(),
    nameSuffix: kustomize.get('nameSuffix').text(),
    at: editsLocator(kustomize),
  };
  // Whether the load restrictor is off is a setting of the server. If it is on, no more is deployed than is judged here.
  return { spec: { kind: 'kustomize', dir: folder.dir, checkout: folder.checkout, edits, unrestricted: true } };
}
