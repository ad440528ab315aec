import type { Locator } from '../../model/place.ts';
import { placeAt } from '../../yaml/locate.ts';

/**
 * Locates in a template, which is not YAML until it is filled in: each key of the path is looked for after the one
 * before it. The search starts at `anchor`, if the text has it.
 */
export function templateLocator(file: string, text: string, anchor = ''): Locator {
  return async (path) => {
    let offset = Math.max(text.indexOf(anchor), 0);
    let exact = true;
    for (const key of path.filter((step) => typeof step === 'string')) {
      const found = text.indexOf(`${key}:`, offset);
      exact &&= found >= 0;
      offset = Math.max(found, offset);
    }
    return { ...placeAt(file, text, offset), exact };
  };
}
