import { hostLength, parseName, splitName } from './name.ts';
import { firstPlaceholder, maskPlaceholders } from './placeholder.ts';

/**
 * How strongly its surroundings say that a value is an image, and so how little its shape has to show.
 * - `declared`: a container's image, or a field that is known. Any text counts.
 * - `likely`: a key such as `helperImage`. One word counts.
 * - `hinted`: a key that mentions images. The value needs a slash or a tag.
 * - `none`: only a name that nothing else looks like counts.
 */
export type Evidence = 'declared' | 'likely' | 'hinted' | 'none';

const MAX_NAME = 1000;
const REGISTRY_HOST =
  /(?:^|[.-])(?:registry\w*|docker\w*|quay|harbor|artifactory|jfrog|nexus|mirror|[a-z]{0,5}cr|oci|xpkg|cgr|mcr|pkg\.dev)(?:[.:-]|$)/;
const CODE_HOST = /^(?:www\.)?(?:github\.com|gitlab\.com|bitbucket\.org|golang\.org|gopkg\.in|(?:sigs\.)?k8s\.io)$/;
const VERSION = /^(?:v\d|\d+\.\d|(?:latest|stable|main|master|edge|nightly)(?:$|-)|(?:sha-)?[a-f\d]{7,}$)/;
const COMMON_IMAGE = /^(?:busybox|alpine|ubuntu|debian|nginx|redis|postgres|mysql|mariadb|memcached|haproxy|bash)$/;
const FILE = /\.(?:png|jpe?g|gif|svg|ico|webp|iso|img|qcow2|raw|vmdk|ova|tar|t?gz|xz|zip|ya?ml|json|txt|sh|html)$/i;
const MACHINE_IMAGE = /^(?:projects\/|global\/images\/|ami-|arn:)/;
const KEYWORD = /^(?:true|false|yes|no|on|off|null|none|default|enabled|disabled|always|never|latest|string|image)$/;

const hostOf = (text: string): string => text.slice(0, hostLength(text));

/** Whether the text starts with, or is, a host whose name says that it serves images. */
export const onRegistry = (text: string): boolean => REGISTRY_HOST.test(hostOf(`${text}/`));

/** Whether the text can stand before an image's name: a host or organisation, with or without a path. */
export const isPrefix = (text: string): boolean =>
  text.length <= MAX_NAME &&
  !CODE_HOST.test(hostOf(`${text}/`)) &&
  parseName(`${maskPlaceholders(text, '0').replace(/\/$/, '')}/x`).valid;

function isUnmistakable(text: string): boolean {
  const name = parseName(text);
  if (!name.valid || CODE_HOST.test(name.registry)) return false;
  if (name.digest !== undefined) return true;
  if (name.tag === undefined) return false;
  if (!text.includes('/')) return COMMON_IMAGE.test(splitName(text).repository) && VERSION.test(name.tag);
  return onRegistry(text) || VERSION.test(name.tag);
}

/** An invalid name that was plainly meant as an image, as a template with a missing value leaves it. */
function isBrokenName(text: string): boolean {
  const plain = text.replace(/<no value>|%!\w\([^()]*\)|<nil>/g, 'v0').replace(/\r?\n$/, '');
  if (!/^[\w./:@+-]+$/.test(plain)) return false;
  const { repository, tag, digest } = splitName(plain);
  if (/^\w+:\/\//.test(plain)) return /^https?:/.test(plain) && isUnmistakable(plain.replace(/^\w+:\/\//, ''));
  if (tag === undefined && digest === undefined) return repository.includes('/') && onRegistry(repository);
  return /^[a-z\d/]/.test(repository)
    ? tag === '' || /\d/.test(tag ?? '0') || onRegistry(plain)
    : VERSION.test(tag ?? '');
}

function fitsKey(text: string, evidence: Evidence): boolean {
  const name = parseName(text);
  if (!name.valid) return isBrokenName(text);
  if (CODE_HOST.test(name.registry)) return false;
  if (text.includes('/')) return true;
  // Without a slash, `cache.svc:5000` is an address and `12:30` a time.
  if (name.tag !== undefined || name.digest !== undefined) return !/^[\d:.]+$|:\d{4,5}$|^sha256:/.test(text);
  return evidence === 'likely' && /^[a-z][a-z\d]*(?:[_-][a-z][a-z\d]*)*$/.test(text) && !KEYWORD.test(text);
}

/** Whether a value is an image's name, or a failed attempt at one. */
export function looksLikeImage(text: string, evidence: Evidence): boolean {
  if (evidence === 'declared') return true;
  if (text.length > MAX_NAME) return false;
  if (text.startsWith('ko://')) return true;
  if (FILE.test(text) || MACHINE_IMAGE.test(text)) return false;

  const placeholder = firstPlaceholder(text);
  if (placeholder?.text === text) return evidence === 'likely';
  const filled = placeholder ? maskPlaceholders(text, 'x') : text;
  return evidence === 'none' ? isUnmistakable(filled) : fitsKey(filled, evidence);
}
