import type { WrittenName } from './name.ts';

export interface Fault {
  /** Completes "The name is invalid: …". */
  reason: string;
  /** Where the offending part starts. An empty part starts where its text would, which can be the name's end. */
  offset: number;
}

const MAX_TAG = 128;
const DIGEST_LENGTHS = new Map([
  ['sha256', 64],
  ['sha384', 96],
  ['sha512', 128],
]);

const UNFILLED = 'looks like a placeholder that nothing has filled in';

/** Mistakes that have a better explanation than the first character that breaks the grammar. */
const KNOWN_MISTAKES: [RegExp, (text: string) => string][] = [
  [/^$/, () => 'it is empty'],
  [/^!!(?:map|seq|bool|float)\b/, () => 'YAML reads it as a mapping, list, number or boolean, and it must be a string'],
  [/<no value>|%!\w\(<nil>\)|<nil>/, (text) => `a template printed ${text} for a value that is not set`],
  [/%!\w?\((?:[^()]*\))?/, (text) => `a template printed ${text} for a value that is not a string; quote the value`],
  [/<<?[\w -]+>>?|@[A-Z_]+@|%[A-Z_]+%|#\{[\w.]+\}#?/, (text) => `${text} ${UNFILLED}`],
  [/map\[/, () => 'a template printed a whole mapping where it needs one string'],
  [/^[a-z][a-z\d+.-]*:\/\//, (text) => `it starts with the scheme ${text}, and an image name has none`],
  [/\r?\n$/, () => 'it ends in a line break; write a block scalar as |- or >-'],
  [/\s/, () => 'it contains white space'],
  [/[^!-~]/u, (text) => `it contains the character U+${codePoint(text)}, and only ASCII is allowed`],
  [/^[a-f\d]{64}$/, () => 'it is an image ID, which cannot be pulled'],
];

const codePoint = (text: string): string => (text.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');

export function isHost(text: string): boolean {
  const host = text.replace(/:\d+$/, '');
  return /^\[[a-fA-F\d:]+\]$/.test(host) || (/^[a-zA-Z\d.-]+$/.test(host) && !/^[.-]|[.-]$|\.[.-]|-\./.test(host));
}

function hostFault(host: string): Fault | undefined {
  // The kubelet reads `my_reg.io` as the first part of a path.
  if (isHost(host) || !pathFault(host, 0)) return undefined;
  const colon = host.lastIndexOf(':');
  if (colon < 0 || !isHost(host.slice(0, colon)))
    return { reason: `its registry ${host} is not a host name`, offset: 0 };
  return { reason: `the colon in ${host} is not followed by a port, and a tag cannot hold a slash`, offset: colon + 1 };
}

const PATH_MISTAKES: [RegExp, (text: string) => string][] = [
  [/^\/|(?<=\/)\//, () => 'it has two slashes in a row, so a part of its path is empty'],
  [/(?<=\/)$/, () => 'it ends in a slash, with no image name after it'],
  [/(?<!\w)(?=[A-Z\d]*_)_*[A-Z][A-Z\d_]*(?!\w)/, (text) => `${text} has upper-case letters, and ${UNFILLED}`],
  [/[A-Z]/, () => 'its repository has upper-case letters'],
  [/[^a-z\d._/-]/, (text) => `its repository contains "${text}"`],
  [/(?<=^|\/)[._-]/, (text) => `a part of its repository starts with "${text}"`],
  [/[._-](?=\/|$)/, (text) => `a part of its repository ends in "${text}"`],
  [/\.[._-]|-[._]|_[.-]|___/, (text) => `its repository has the separators "${text}" in a row`],
];

const TAG_MISTAKES: [RegExp, (text: string) => string][] = [
  [/^$/, () => 'its tag is empty'],
  [/(?<=^|:)sha\d+:/, () => 'a digest is given as its tag; write @ before a digest, not a colon'],
  [/:/, () => 'it has two tags'],
  [/\+/, () => 'its tag contains "+"; registries usually have "_" or "-" in its place'],
  [/[^\w.-]/, (text) => `its tag contains "${text}"`],
  [/^[.-]/, (text) => `its tag starts with "${text}"`],
  [new RegExp(`^.{${MAX_TAG + 1}}`), () => `its tag is longer than ${MAX_TAG} characters`],
];

function firstMistake(mistakes: typeof KNOWN_MISTAKES, text: string, start: number): Fault | undefined {
  const mistake = mistakes.find(({ 0: pattern }) => pattern.test(text));
  if (!mistake) return undefined;
  const [pattern, explain] = mistake;
  const match = pattern.exec(text)!;
  return { reason: explain(match[0]), offset: start + match.index };
}

const pathFault = (path: string, start: number) => firstMistake(PATH_MISTAKES, path, start);

function repositoryFault(repository: string, hostLength: number): Fault | undefined {
  if (repository === '') return { reason: 'it has a tag or digest but no image name', offset: 0 };
  if (repository.startsWith('/')) return { reason: 'it starts with a slash, so its registry is empty', offset: 0 };
  if (hostLength === 0) return pathFault(repository, 0);
  const start = hostLength + 1;
  if (repository.length === start) return { reason: 'it has a registry but no image name', offset: start };
  return hostFault(repository.slice(0, hostLength)) ?? pathFault(repository.slice(start), start);
}

function digestReason(digest: string): string | undefined {
  if (digest === '') return 'its digest is empty';
  const colon = digest.indexOf(':');
  const length = DIGEST_LENGTHS.get(digest.slice(0, Math.max(colon, 0)));
  if (length === undefined) return 'the text after @ is not a digest, which starts with sha256:, sha384: or sha512:';
  const hex = digest.slice(colon + 1);
  if (/[^a-f\d]/.test(hex)) return 'its digest has characters other than 0-9 and a-f';
  return hex.length === length ? undefined : `its digest has ${hex.length} digits, and needs ${length}`;
}

/** The first thing that the kubelet would refuse in a name, its length aside. */
export function faultOf(
  image: string,
  hostLength: number,
  { repository, tag, digest }: WrittenName,
): Fault | undefined {
  const fault =
    firstMistake(KNOWN_MISTAKES, image, 0) ??
    repositoryFault(repository, hostLength) ??
    (tag === undefined ? undefined : firstMistake(TAG_MISTAKES, tag, repository.length + 1));
  if (fault || digest === undefined) return fault;
  const reason = digestReason(digest);
  return reason === undefined ? undefined : { reason, offset: image.length - digest.length };
}
