import ignore from 'ignore';
import { childOf, dirOf, isWithin, lineageOf } from '../../repo/paths.ts';
import { remember } from '../../system/collections.ts';
import type { SourceFiles } from './source.ts';

/** The YAML among what source-controller leaves out of a source that has no `spec.ignore`. */
const BY_DEFAULT = [
  '.github/',
  '.circleci/',
  '.travis.yml',
  '.gitlab-ci.yml',
  'appveyor.yml',
  '.drone.yml',
  'cloudbuild.yaml',
  'codeship-services.yml',
  'codeship-steps.yml',
  '.goreleaser.yml',
  '.sops.yaml',
  '.flux.yaml',
].join('\n');

/** The `.sourceignore` files, present or not, that bear on `dir`, outermost first. */
function ignoreFilesFor(dir: string, root: string): string[] {
  const folders = lineageOf(dir).filter((folder) => isWithin(folder, root));
  return folders.toReversed().map((folder) => childOf(folder, '.sourceignore'));
}

/** Tells whether a file reaches the source's artifact. The last rule that matches decides, as in git. */
export function keptBy({ tree, root, ignore: own }: SourceFiles): (file: string) => boolean {
  const rulesOf = (dir: string, text: string) => ({ dir, rules: ignore({ ignorecase: false }).add(text) });
  const first = own === undefined ? [rulesOf(root, BY_DEFAULT)] : [];
  const last = own === undefined ? [] : [rulesOf(root, own)];
  const parsed = new Map<string, ReturnType<typeof rulesOf>[]>();
  const rulesIn = (file: string) =>
    remember(parsed, file, () => (tree.isFile(file) ? [rulesOf(dirOf(file), tree.text(file))] : []));

  return (file) =>
    ![...first, ...ignoreFilesFor(dirOf(file), root).flatMap(rulesIn), ...last].reduce((out, { dir, rules }) => {
      const { ignored, unignored } = rules.test(dir === '.' ? file : file.slice(dir.length + 1));
      return ignored || (out && !unignored);
    }, false);
}
