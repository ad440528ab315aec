import { RenderError } from '../../system/errors.ts';
import { YamlError } from '../../yaml/parse.ts';

/** What `read` gives, or nothing if its input is broken. The build reports that. */
export function unlessBroken<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof RenderError || error instanceof YamlError) return undefined;
    throw error;
  }
}
