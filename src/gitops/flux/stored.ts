import type { Locator } from '../../model/place.ts';
import type { Claimed } from '../../model/resource.ts';
import { uneditable } from '../data.ts';
import { Field } from '../field.ts';
import { holdsSecret } from '../substitute.ts';

/** One key of a ConfigMap or Secret. */
export interface Stored {
  value: string;
  field: Field;
  secret: boolean;
}

/** Reports quote the line that they point at, so they never point at base64: the Secret's name stands in for it. */
function encodedLocator(secret: Field, entry: Field): Locator {
  return async (path, within) => {
    const spot = path.length > 0 ? await entry.at(path, within) : undefined;
    return spot?.exact ? spot : { ...uneditable(await secret.at(['metadata', 'name'])), exact: false };
  };
}

export function storedIn(object: Claimed): Map<string, Stored> {
  const root = Field.of(object);
  const secret = object.kind === 'Secret' || holdsSecret(object);
  const asWritten = (field: Field): Stored => ({ value: field.text() ?? '', field, secret });
  const decoded = (field: Field): Stored => ({
    value: Buffer.from(field.text() ?? '', 'base64').toString(),
    field: field.holding(field.value, encodedLocator(root, field)),
    secret,
  });
  const isEncoded = (field: Field) => object.kind === 'Secret' && /^[\w+/=\s]*$/.test(field.text() ?? '');

  return new Map([
    ...root
      .get('data')
      .entries()
      .map(([key, field]) => [key, (isEncoded(field) ? decoded : asWritten)(field)] as const),
    ...root
      .get('stringData')
      .entries()
      .map(([key, field]) => [key, asWritten(field)] as const),
  ]);
}
