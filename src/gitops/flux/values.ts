import type { Surroundings } from '../../model/gitops.ts';
import { type Claimed, type Mapping, showResource, valueAt } from '../../model/resource.ts';
import type { Gap, ValuesLayer } from '../../model/target.ts';
import { embeddedMapping, spelledIn } from '../data.ts';
import { Field } from '../field.ts';
import { WAIVE } from '../unknown.ts';
import { ABSENT, ENCRYPTED, isEncrypted, isEncryptedFile, withStandIns } from '../stand-ins.ts';
import { referenceIn } from './source.ts';
import { type Stored, storedIn } from './stored.ts';

/** What one `valuesFrom` entry, or `spec.values`, gives a release. */
interface Share {
  layer?: ValuesLayer;
  /** The layer is applied after `spec.values`. */
  last?: boolean;
  gap?: Gap;
  /** Something was put in for a value that cannot be read. */
  standIn?: boolean;
}

interface Entry {
  field: Field;
  /** `Secret/apps/name`, with the key and the target path. */
  reference: string;
  targetPath?: string;
}

const IMAGE_WORD = /image|registr|repo|^tag$|digest/i;
const LOGIN_WORD = /secret|password|user|token|credential|auth|pullpolicy|email/i;

const keysOf = (targetPath: string): string[] => targetPath.split(/(?<!\\)\./).map((key) => key.replaceAll('\\.', '.'));

function couldSetImage(targetPath: string | undefined): boolean {
  if (targetPath === undefined) return true;
  const keys = keysOf(targetPath).slice(-2);
  return keys.some((key) => IMAGE_WORD.test(key)) && !keys.some((key) => LOGIN_WORD.test(key));
}

const gapOf = ({ field, reference }: Entry, message: string): Gap => ({ reference, message, at: field.at });

const unseen = (entry: Entry, why: string): Share => ({
  gap: gapOf(
    entry,
    `The values in ${entry.reference} ${why}, and they could set an image. Keep image values where they can be read, or ${WAIVE}.`,
  ),
});

function dataShare(data: Mapping, field: Field, secret: boolean): Share {
  const { values, encrypted } = withStandIns(data);
  return { layer: { data: values, at: field.at, secret }, standIn: encrypted };
}

function fileShare(entry: Entry, { value, field, secret }: Stored): Share {
  const data = isEncrypted(value) ? undefined : embeddedMapping(value, field);
  return !data || isEncryptedFile(data)
    ? unseen(entry, 'are encrypted as a whole')
    : dataShare(data, field.holding(value, spelledIn(value, field.at)), secret);
}

function assignmentShare(entry: Entry, set: string, stored: Stored, inline: Mapping): Share {
  const { at } = stored.field;
  if (isEncrypted(stored.value)) return { layer: { set, value: ENCRYPTED, as: 'string', at }, standIn: true };

  const literal = entry.field.get('literal').flag();
  const unquoted = literal ? undefined : /^(["'])(.*)\1$/s.exec(stored.value)?.[2];
  const value = unquoted ?? stored.value;
  const as = literal ? 'literal' : unquoted === undefined ? 'typed' : 'string';
  const rival = valueAt(inline, keysOf(set));
  const disputed = rival !== undefined && String(rival) !== value;
  const message = `Both ${entry.reference} and spec.values set ${set}, and which one Flux takes depends on the other references. Remove one of them.`;
  return {
    layer: { set, value, as, at, secret: stored.secret },
    last: disputed,
    gap: disputed && couldSetImage(set) ? gapOf(entry, message) : undefined,
  };
}

function absentShare(entry: Entry): Share {
  const { field, targetPath } = entry;
  if (targetPath === undefined || couldSetImage(targetPath)) return unseen(entry, 'are not in this repository');
  if (field.get('optional').flag()) return {};
  // A chart may require the value, as it often does a password.
  return { layer: { set: targetPath, value: ABSENT, as: 'string', at: field.at }, standIn: true };
}

function referenceShare(field: Field, release: Claimed, inline: Mapping, { find }: Surroundings): Share {
  const source = referenceIn(field, release);
  const key = field.get('valuesKey').settled() ?? 'values.yaml';
  const targetPath = field.get('targetPath').text();
  const entry = { field, targetPath, reference: `${showResource(source)} (key ${key})` };
  const store = find(source.kind, source.name, source.namespace);
  if (!store) return absentShare(entry);

  const stored = storedIn(store).get(key);
  if (!stored) return field.get('optional').flag() ? {} : absentShare(entry);
  return targetPath === undefined ? fileShare(entry, stored) : assignmentShare(entry, targetPath, stored, inline);
}

/** A HelmRelease's own values, in Flux's order: each `valuesFrom`, then `spec.values`. */
export function releaseValues(release: Claimed, surroundings: Surroundings) {
  const spec = Field.of(release).get('spec');
  const inline = spec.get('values');
  const referred = spec.get('valuesFrom').list((item) => referenceShare(item, release, inline.mapping(), surroundings));
  const shares = [
    ...referred.filter(({ last }) => !last),
    dataShare(inline.mapping(), inline, false),
    ...referred.filter(({ last }) => last),
  ];
  return {
    layers: shares.flatMap(({ layer }) => layer ?? []),
    gaps: shares.flatMap(({ gap }) => gap ?? []),
    assumed: shares.some(({ standIn }) => standIn),
  };
}
