import type { Spot } from '../../model/place.ts';
import type { Tree } from '../../model/tree.ts';
import { inside, nameOf } from '../../repo/paths.ts';
import { NoVerdict, RenderError } from '../../system/errors.ts';
import { containerdMirrors } from './containerd.ts';
import { k3sMirrors } from './k3s.ts';
import type { Mirror } from './mirror.ts';

const MAY_HOLD_LOGIN = /@|auth|configs|header|password|token/i;

function filesAt(written: string, tree: Tree): string[] {
  const path = inside('.', written);
  if (path === undefined) throw new RenderError('it is outside the repository');
  if (tree.isFile(path)) return [path];
  const files = tree.isDir(path) ? tree.filesBelow(path).filter((file) => nameOf(file) === 'hosts.toml') : [];
  if (files.length === 0) throw new RenderError('it is neither a file nor a folder with a hosts.toml');
  return files;
}

/** Reports quote the line of a finding, so an entry on a line that may hold a login is placed in the policy instead. */
function mirrorsIn(file: string, source: string, inPolicy: () => Promise<Spot>): Mirror[] {
  const mirrors = file.endsWith('.toml') ? containerdMirrors(file, source) : k3sMirrors(file, source);
  return mirrors.map(({ entry, ...mirror }) => {
    async function locate() {
      const spot = await entry.locate();
      return MAY_HOLD_LOGIN.test(source.split('\n')[spot.line - 1] ?? '') ? inPolicy() : spot;
    }
    return { ...mirror, entry: { ...entry, locate } };
  });
}

/** The mirrors in a node's configuration that the policy names at `locate`. */
export async function fileMirrors(written: string, tree: Tree, locate: () => Promise<Spot>): Promise<Mirror[]> {
  try {
    return filesAt(written, tree).flatMap((file) => mirrorsIn(file, tree.text(file), locate));
  } catch (error) {
    if (!(error instanceof RenderError)) throw error;
    const { file, line } = await locate();
    throw new NoVerdict(`${file}:${line}: cannot read the mirrors in ${written}: ${error.message}.`);
  }
}
