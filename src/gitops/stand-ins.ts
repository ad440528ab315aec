import type { Path } from '../model/place.ts';
import { isMapping, type Mapping } from '../model/resource.ts';
import type { ValuesLayer } from '../model/target.ts';
import { mapStrings } from './data.ts';

// These are placeholders, so an image that one ends up in is unresolved, and any other use is harmless.
export const ENCRYPTED = '$ENCRYPTED';
/** For a value that only the cluster or a secret store has. */
export const ABSENT = '$ABSENT';

const CIPHERTEXT = /^ENC\[AES256_GCM,data:([^,]*),(?:.*,)?type:(\w+)\]$/;

export const isEncrypted = (text: string): boolean => text.startsWith('ENC[AES256_GCM,');

/** Whether a text is a whole file that SOPS encrypted as one value. */
export const isEncryptedFile = (values: Mapping): boolean =>
  isMapping(values.sops) && typeof values.data === 'string' && Object.keys(values).length === 2;

export const holdsVersion = (path: Path): boolean => /tag|version/i.test(String(path.at(-1)));

function standIn(text: string, path: Path): unknown {
  const [, data = '', type] = CIPHERTEXT.exec(text) ?? [];
  // A switch decides what is deployed, and SOPS does not pad: "False" is one byte longer than "True".
  if (type === 'bool') return Buffer.byteLength(data, 'base64') !== 'False'.length;
  const isNumber = type === 'int' || type === 'float';
  return isNumber && !holdsVersion(path) ? 1 : ENCRYPTED;
}

/** Values that a chart can be rendered with: each encrypted one is replaced by a stand-in of its type. */
export function withStandIns(values: Mapping): { values: Mapping; encrypted: boolean } {
  let encrypted = false;
  const { sops, ...rest } = values;
  const readable = mapStrings(isMapping(sops) && 'mac' in sops ? rest : values, (text, path) => {
    if (!isEncrypted(text)) return text;
    encrypted = true;
    return standIn(text, path);
  });
  return { values: readable as Mapping, encrypted };
}

/** A chart's schema would judge such values, and not the real ones. */
export const hasStandIns = (layers: ValuesLayer[]): boolean =>
  /\$(ENCRYPTED|ABSENT|\{\w+\})/.test(JSON.stringify(layers));
