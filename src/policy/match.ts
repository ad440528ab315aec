import { Minimatch } from 'minimatch';
import { normalize, splitName } from '../images/name.ts';
import { lineageOf } from '../repo/paths.ts';
import { remember, unique } from '../system/collections.ts';
import { listsFor, type Policy } from './policy.ts';

const GLOB = /[*?[{(]/;
const matchers = new Map<string, (text: string) => boolean>();

function matcherFor(pattern: string): (text: string) => boolean {
  return remember(matchers, pattern, () => {
    if (!GLOB.test(pattern)) return (text) => text === pattern;
    const glob = new Minimatch(pattern, { dot: true, nonegate: true, nocomment: true });
    return (text) => text === pattern || glob.match(text);
  });
}

const lowerHost = (name: string) => name.replace(/^[^/]*/, (host) => host.toLowerCase());

/** The normalised names that a prefix stands for. `docker.io/redis` is an account or an image; `redis:7` a host or one. */
function normalised(prefix: string): string[] {
  const bare = prefix.replace(/\/$/, '').replace(/^index\.docker\.io(?=\/|$)/, 'docker.io');
  const [first = ''] = bare.split('/', 1);
  if (first !== 'localhost' && !/^[^:]*[.*?[{]|:\d+$/.test(first)) return [normalize(bare)];
  const ambiguous = /^(?:docker\.io\/[^/]+|[^/.]+:\d+)$/.test(bare) && !GLOB.test(bare);
  return ambiguous ? [bare, normalize(bare)] : [lowerHost(bare)];
}

const known = new Map<string, string[]>();

/** People write an account as its site shows it, `ghcr.io/Acme`, though images have it in lower case. */
const spellings = (prefix: string): string[] =>
  remember(known, prefix, () =>
    unique([prefix, prefix.replace(/^.*\/[^:@]*/, (path) => path.toLowerCase())].flatMap(normalised)),
  );

/** Whether the normalised image is `pattern`, or lies below it by whole segments. */
export function matchesPrefix(image: string, pattern: string): boolean {
  const name = lowerHost(normalize(image));
  const { repository, tag } = splitName(name);
  const candidates = [name, `${repository}:${tag ?? 'latest'}`, ...lineageOf(repository).slice(0, -1)];
  return spellings(pattern).some((spelling) => candidates.some(matcherFor(spelling)));
}

export function isAllowed(policy: Policy, variant: string | undefined, image: string): boolean {
  const { allow, deny } = listsFor(policy, variant);
  const matches = (pattern: string) => matchesPrefix(image, pattern);
  return (allow?.some(matches) ?? true) && !deny.some(matches);
}

export function rewriteByPrefix(image: string, from: string, to: string): string | undefined {
  const name = lowerHost(normalize(image));
  const prefixes = lineageOf(splitName(name).repository).slice(0, -1).toReversed();
  const matched = prefixes.find((prefix) => spellings(from).some((spelling) => matcherFor(spelling)(prefix)));
  return matched === undefined ? undefined : to.replace(/\/$/, '') + name.slice(matched.length);
}

/** Whether a path of the repository, or a folder above it, matches a glob. */
export function matchesPath(path: string, pattern: string): boolean {
  const matches = matcherFor(pattern.replace(/^\.?\//, '').replace(/\/$/, ''));
  return lineageOf(path).some(matches);
}
