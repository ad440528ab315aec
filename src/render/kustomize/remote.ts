export const isHttp = (location: string): boolean => /^https?:\/\//i.test(location);

/** Whether Kustomize would go to the network, or to git, for a path that names no local file. */
export const isRemote = (location: string): boolean =>
  /^(git::)?((https?|ssh|file):\/\/|[a-z][a-z\d-]*@|github\.com[/:])/i.test(location);

export interface RemoteBase {
  url: string;
  ref?: string;
  dir: string;
}

/** Kustomize's ways to tell a repository from the folder in it, in the order that it tries them. */
function repositoryLength(path: string): number {
  const segmentEnd = (from: number) => (path.includes('/', from) ? path.indexOf('/', from) : path.length);
  if (path.includes('_git/')) return segmentEnd(path.indexOf('_git/') + '_git/'.length);
  if (path.includes('//')) return path.indexOf('//');
  const suffix = /\.git(?=\/|$)/.exec(path);
  return suffix ? suffix.index + suffix[0].length : segmentEnd(segmentEnd(0) + 1);
}

/** Reads `https://host/org/repo//dir?ref=v1` and its other spellings. */
export function parseRemoteBase(location: string): RemoteBase {
  const spelledOut = location.replace(/^git::/i, '').replace(/^github\.com[/:]/i, 'https://github.com/');
  const [address = '', query] = spelledOut.split('?', 2);
  const host = /^([a-z]+:\/\/[^/]*\/|[^:/]*[:/])/i.exec(address)?.[0] ?? '';
  const path = address.slice(host.length);
  const length = repositoryLength(path);
  const parameters = new URLSearchParams(query);
  return {
    url: host + path.slice(0, length),
    ref: parameters.get('ref') || parameters.get('version') || undefined,
    dir: path.slice(length).replace(/^\/+/, '') || '.',
  };
}

/**
 * Kustomize tries an HTTP URL as a file, then as a repository. One that plainly is either is tried only as that, so that
 * a failure is reported with its own cause.
 */
export function remoteKinds(location: string): ('file' | 'base')[] {
  if (!isHttp(location)) return ['base'];
  const [address = ''] = location.split('?', 1);
  if (/\.(ya?ml|json)$/i.test(address)) return ['file'];
  return /[^:]\/\/|\.git(\/|$)|\/_git\/|[?&](ref|version)=/.test(location) ? ['base'] : ['base', 'file'];
}
