import { YamlError } from '../yaml/error.ts';
import { RenderError } from './errors.ts';

/** What `read` gives, or nothing if its input is broken. For where rendering reports that. */
export function unlessBroken<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof RenderError || error instanceof YamlError) return undefined;
    throw error;
  }
}
