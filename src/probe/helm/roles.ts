import { distance } from 'fastest-levenshtein';
import { hostLength } from '../../images/name.ts';
import type { Path } from '../../model/place.ts';
import { stringAt } from '../../model/resource.ts';
import { remember } from '../../system/collections.ts';
import type { Setting } from './values.ts';

/** The part of an image's name that a value is meant for. `image` is any other or the whole. */
export type Role = 'registry' | 'repository' | 'tag' | 'digest' | 'image';

const ROLES = new Map<string, Role>([
  ['registry', 'registry'],
  ['hub', 'registry'],
  ['repository', 'repository'],
  ['repo', 'repository'],
  ['tag', 'tag'],
  ['digest', 'digest'],
  ['sha', 'digest'],
  ['image', 'image'],
]);
/** These mean a part of a name only next to the word `image`. */
const BESIDE_IMAGE = new Map<string, Role>([
  ['name', 'repository'],
  ['namespace', 'repository'],
  ['prefix', 'registry'],
  ['version', 'tag'],
  ['override', 'image'],
]);
const OTHER_THINGS = /pull|secret|credential|label|annotation/i;
/** These have registries and repositories too. */
const NO_IMAGES = new Set(['schema', 'git', 'helm', 'chart', 'npm', 'maven']);
/** After `registry`, these still mean the registry. */
const ADDRESSES = new Set(['url', 'host', 'server']);
const LONGEST_NAME = 1000;

const wordsOf = (key: unknown): string[] =>
  String(key ?? '')
    .split(/[^\dA-Za-z]+|(?<=[a-z\d])(?=[A-Z])/)
    .map((word) => word.toLowerCase());

const isAnagram = (a: string, b: string): boolean => [...a].toSorted().join() === [...b].toSorted().join();

/** One slip in a short word, or two in a long one. Swapping two letters is one slip. */
export function isMisspelling(word: string, of: string): boolean {
  if (word === of || Math.abs(word.length - of.length) > 2 || word.length > LONGEST_NAME) return false;
  const [written, right] = [word.toLowerCase(), of.toLowerCase()];
  const mayHaveTwo = right.length >= 8 || isAnagram(written, right);
  return distance(written, right) <= (mayHaveTwo ? 2 : 1);
}

const isImageWord = (word: string): boolean => /images?$/.test(word) || isMisspelling(word, 'image');

interface Reading {
  role?: Role;
  besideImage: boolean;
}

/** `keys` are a value's own and its parent's. */
function readKeys(keys: string[]): Reading {
  const [words, parent] = [wordsOf(keys.at(-1)), wordsOf(keys.at(-2))];
  const [before = '', final = ''] = [...parent, ...words].slice(-2);
  const last = before === 'registry' && ADDRESSES.has(final) ? before : final;
  const besideImage = [...words, parent.at(-1) ?? ''].some(isImageWord);
  if (OTHER_THINGS.test(keys.join()) || (!besideImage && NO_IMAGES.has(before))) return { besideImage: false };

  const named = ROLES.get(last) ?? ROLES.get(/^image(\w+)$/.exec(last)?.[1] ?? '');
  const meant = [...ROLES.keys()].find(
    (word) => (besideImage || word.length > 5 || isAnagram(last, word)) && isMisspelling(last, word),
  );
  const listed = parent.at(-1) === 'images' || last === 'images' ? 'image' : undefined;
  return {
    role: named ?? (besideImage ? BESIDE_IMAGE.get(last) : undefined) ?? ROLES.get(meant ?? '') ?? listed,
    besideImage,
  };
}

const readings = new Map<string, Reading>();

function readKey(path: Path): Reading {
  const keys = path.filter((step) => typeof step === 'string').slice(-2);
  return remember(readings, keys.join('\0'), () => readKeys(keys));
}

export const roleOf = (path: Path): Role | undefined => readKey(path).role;

export const hasHost = (text: string): boolean =>
  /^[\w-]+(?:\.[\w-]+)*(?:\.[a-z]{2,}|:\d+)(?:\/|$)/.test(text) && hostLength(`${text}/`) > 0;

/** A name with a host, a path and a version is hardly anything but an image's. */
export const isWholeName = (text: string): boolean => hasHost(text) && /\/[\w.-]+[:@]\w[\w.:@-]*$/.test(text);

/** Whether a value could be a part of a name, and its key or its text hints at one. */
export function mayBeForImage({ path, value }: Setting): boolean {
  if (typeof value !== 'string' && typeof value !== 'number') return false;
  const text = String(value);
  if (text === '' || text.length > LONGEST_NAME) return false;
  if (text.includes('://')) return roleOf(path) === 'registry' && readKey(path).besideImage;
  if (/\s/.test(text) && !(text.includes('{{') && !text.includes('\n'))) return false;
  return roleOf(path) !== undefined || hasHost(text);
}

/** An item of a list of flags or variables, whose own name says that it is an image. */
function namesItself({ path, value, layer }: Setting): boolean {
  const variable = () => stringAt(layer.data, ...path.slice(layer.prefix.length, -1), 'name') ?? '';
  if (path.at(-1) === 'value') return /(?:^|_)IMAGE$/.test(variable()) && hasHost(String(value));
  return typeof path.at(-1) === 'number' && hasHost(/^--[\w-]*image=(\S+)$/.exec(String(value))?.[1] ?? '');
}

/** Whether someone evidently wrote the value for an image, be its key spelt right or not. */
export function isForImage(setting: Setting): boolean {
  if (namesItself(setting)) return true;
  if (!mayBeForImage(setting)) return false;
  const [{ role, besideImage }, text] = [readKey(setting.path), String(setting.value)];
  const isBelowImages = () => setting.path.some((key) => isImageWord(wordsOf(key).at(-1) ?? ''));
  if (isWholeName(text) && isBelowImages() && !OTHER_THINGS.test(setting.path.join())) return true;
  if (besideImage) return role !== undefined || text.includes('/');
  return (role === 'registry' || role === 'repository') && hasHost(text);
}

export const isVersionRole = (role: Role | undefined): boolean => role === 'tag' || role === 'digest';
