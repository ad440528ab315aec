import { type Fault, faultOf, isHost } from './grammar.ts';
import { maskPlaceholders } from './placeholder.ts';

export interface Name {
  valid: true;
  /** Empty for a name such as `my_reg.io/app`, whose first part is neither a host nor on Docker Hub. */
  registry: string;
  path: string;
  tag?: string;
  digest?: string;
}

export interface Invalid extends Fault {
  valid: false;
}

export interface WrittenName {
  repository: string;
  tag?: string;
  digest?: string;
}

const HUB = 'docker.io';
const MAX_PATH = 255;
/** Stands for a placeholder's characters. No name that gets as far as being split by it can be valid. */
const UNKNOWN = '\uffff';

/** The length of the part before the first slash if the kubelet takes it for a registry; else 0. */
export function hostLength(image: string): number {
  return maskedHostLength(maskPlaceholders(image, UNKNOWN));
}

function maskedHostLength(masked: string): number {
  const first = masked.slice(0, Math.max(masked.indexOf('/'), 0));
  return first === 'localhost' || /[.:A-Z\uffff]/.test(first) ? first.length : 0;
}

/** Takes a name apart as written. Any text can be split, and `joinName` gives it back. */
export function splitName(image: string): WrittenName {
  const masked = maskPlaceholders(image, UNKNOWN);
  const start = maskedHostLength(masked);
  const at = masked.indexOf('@', start);
  const end = at < 0 ? image.length : at;
  const colon = masked.slice(0, end).indexOf(':', start);
  return {
    repository: image.slice(0, colon < 0 ? end : colon),
    ...(colon >= 0 && { tag: image.slice(colon + 1, end) }),
    ...(at >= 0 && { digest: image.slice(at + 1) }),
  };
}

export const joinName = ({ repository, tag, digest }: WrittenName): string =>
  `${repository}${tag === undefined ? '' : `:${tag}`}${digest === undefined ? '' : `@${digest}`}`;

/** Spells out Docker Hub: `redis:7` is `docker.io/library/redis:7`. A name whose registry is unknown stays as it is. */
export function normalize(image: string): string {
  const length = hostLength(image);
  const host = image.slice(0, length);
  if (length > 0 && host !== HUB && host !== `index.${HUB}`) return image;

  const rest = length > 0 ? image.slice(length + 1) : image;
  const masked = maskPlaceholders(rest, UNKNOWN);
  if (length === 0 && /^(?:$|[/:@]|[^/:@\uffff]*\uffff)/.test(masked)) return image;
  const official = /^[^/\uffff][^/]*$/.test(masked);
  return `${HUB}/${official ? 'library/' : ''}${rest}`;
}

/** The host that a name points at, or the placeholder that stands there. */
export function registryOf(image: string): string {
  const full = normalize(image);
  return full.slice(0, hostLength(full)) || splitName(full).repository;
}

/** The verdict of the kubelet's parser, `ParseNormalizedNamed` of distribution/reference 0.6. */
export function parseName(image: string): Name | Invalid {
  const written = splitName(image);
  const fault = faultOf(image, hostLength(image), written);
  if (fault) return { valid: false, ...fault };

  const { repository, ...version } = written;
  const full = normalize(repository);
  const host = full.slice(0, full.indexOf('/'));
  const [registry, path] = isHost(host) ? [host, full.slice(host.length + 1)] : ['', full];
  if (path.length > MAX_PATH) {
    const reason = `its repository has ${path.length} characters, and at most ${MAX_PATH} are allowed`;
    return { valid: false, reason, offset: repository.length - 1 };
  }
  return { valid: true, registry, path, ...version };
}
