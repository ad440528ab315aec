import { boolCoreTag, constructFromEvents, FAILSAFE_SCHEMA, mergeTag, nullCoreTag, YAMLException } from 'js-yaml';
import type { Range } from './documents.ts';
import { Fault, UNKNOWN_ALIAS, YamlError } from './error.ts';
import { readEvents } from './events.ts';

const schema = FAILSAFE_SCHEMA.withTags(nullCoreTag, boolCoreTag, mergeTag);
const MAX_ALIASES = 200;

/** One document of a file of our own, in which a repeated key is a mistake, and `1.20` and `off` stay text. */
export function parseStrictly(text: string, { start, end }: Range): unknown {
  const document = text.slice(start, end);
  let written = (offset: number) => offset;
  try {
    const read = readEvents(document, document);
    ({ written } = read);
    return constructFromEvents(read.events, { source: read.source, schema, maxAliases: MAX_ALIASES })[0] ?? null;
  } catch (error) {
    if (error instanceof Fault) throw new YamlError(error.message, text, start + error.offset);
    if (error instanceof YAMLException)
      throw new YamlError(
        error.reason.replace(/^unidentified alias.*/s, UNKNOWN_ALIAS),
        text,
        start + written(error.mark?.position ?? 0),
      );
    throw error;
  }
}
