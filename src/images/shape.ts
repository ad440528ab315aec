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
  /(?:^|[.-])(?:registry\w*|docker\w*|quay|harbor|artifactory|jfrog|nexus|mirror|[a-z]{0,5}cr|oci|xpkg|cgr|pkg\.dev)(?:[.:-]|$)/;
const CODE_HOST = /^(?:www\.)?(?:github\.com|gitlab\.com|bitbucket\.org|golang\.org|gopkg\.in|(?:sigs\.)?k8s\.io)$/;
const VERSION = /^(?:v\d|\d+\.\d|(?:latest|stable|main|master|edge|nightly)(?:$|-)|(?:sha-)?[a-f\d]{7,}$)|-v?\d+\.\d/;
/** A version with the system that it is built on, which only an image's tag has. */
const BUILD = /^v?\d[\w.-]*-(?:alpine|slim|bookworm|bullseye|trixie|jammy|noble|distroless|ubi\d)/;
const COMMON_IMAGE = /^(?:busybox|alpine|ubuntu|debian|nginx|redis|postgres|mysql|mariadb|memcached|haproxy|bash)$/;
const KEYWORD = /^(?:true|false|yes|no|on|off|null|none|default|enabled|disabled|always|never|latest|string|image)$/;
const VERSION_OR_SYSTEM = /^v?\d|^(?:ubuntu|debian|centos|rhel|fedora|rocky|sles|windows|flatcar|talos|cos)\b.*\d/;
const FILE = /\.(?:png|jpe?g|gif|svg|ico|webp|iso|img|qcow2|raw|vmdk|ova|tar|t?gz|xz|zip|ya?ml|json|txt|sh|html)$/i;
const OTHER_KIND_OF_IMAGE = /^(?:projects\/|global\/images\/|ami-|arn:|image\/(?:png|jpeg|gif|webp|svg))/;
const TEMPLATE_LEFTOVER = /<no value>|%!\w\([^()]*\)|<nil>/g;

const hostOf = (text: string): string => text.slice(0, hostLength(`${text}/`));

/** Whether the text starts with, or is, a host whose name says that it serves images. */
export const onRegistry = (text: string): boolean => REGISTRY_HOST.test(hostOf(text));

/** Whether the text can stand before an image's name: a host or an account, with or without a path. */
export const isPrefix = (text: string): boolean =>
  text.length <= MAX_NAME &&
  !CODE_HOST.test(hostOf(text)) &&
  parseName(`${maskPlaceholders(text, '0').replace(/\/$/, '')}/x`).valid;

function isUnmistakable(text: string): boolean {
  const { repository, tag, digest } = splitName(text);
  if (tag === undefined) return digest !== undefined && parseName(text).valid;
  const hasPath = repository.includes('/');
  if (!parseName(text).valid) return hasPath && onRegistry(text) && isBrokenName(text);
  if (digest !== undefined || BUILD.test(tag)) return true;
  return hasPath ? onRegistry(text) || VERSION.test(tag) : COMMON_IMAGE.test(repository) && VERSION.test(tag);
}

/** An invalid name that was plainly meant as an image, as a template with a missing value leaves it. */
function isBrokenName(text: string): boolean {
  const plain = text
    .replace(TEMPLATE_LEFTOVER, 'v0')
    .replace(/<[\w-]+>/g, 'v0')
    .trim();
  if (!/^[\w./:@+-]+$/.test(plain) || plain.includes('://')) return false;
  const { repository, tag, digest } = splitName(plain);
  if (tag === undefined && digest === undefined) return repository.includes('/') && onRegistry(repository);
  if (!/^[a-z/]|^[\d.]+[a-z:/]/.test(repository)) return VERSION.test(tag ?? '');
  return tag === '' || /\d|latest/.test(tag ?? '0') || onRegistry(plain);
}

function fitsKey(text: string, likely: boolean): boolean {
  const name = parseName(text);
  if (!name.valid) {
    if (/^https?:\/\//.test(text)) return isUnmistakable(text.replace(/^\w+:\/\//, ''));
    // An env file's quotes stay in the value.
    const inQuotes = /^(["'])(.+)\1$/.exec(text)?.[2];
    if (inQuotes !== undefined) return likely && fitsKey(inQuotes, false);
    return isBrokenName(text) || (likely && text.search(TEMPLATE_LEFTOVER) >= 0);
  }
  if (text.includes('/') || name.digest !== undefined) return true;
  // Without a slash, `12:30` is a time and `cache:5000` an address.
  if (name.tag !== undefined) return !/^[\d:.]+$|^sha256:/.test(text) && (likely || !/:(?:80|443|\d{4,5})$/.test(text));
  return COMMON_IMAGE.test(text) || (likely && !KEYWORD.test(text) && !VERSION_OR_SYSTEM.test(text));
}

/** Whether a value is an image's name, or a failed attempt at one. */
export function looksLikeImage(text: string, evidence: Evidence): boolean {
  if (evidence === 'declared') return true;
  if (text.length > MAX_NAME || FILE.test(text) || OTHER_KIND_OF_IMAGE.test(text)) return false;
  if (text.startsWith('ko://')) return true;
  if (firstPlaceholder(text)?.text === text) return evidence === 'likely';
  const filled = maskPlaceholders(text, 'x');
  if (CODE_HOST.test(hostOf(filled))) return false;
  return evidence === 'none' ? isUnmistakable(filled) : fitsKey(filled, evidence === 'likely');
}
