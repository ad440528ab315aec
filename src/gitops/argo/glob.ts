import { minimatch } from 'minimatch';

const PLAIN = { dot: true, nonegate: true, nocomment: true, noext: true, noglobstar: true };

/** Go's `path.Match`: a wildcard stays within one step of the path. */
export const matchesSteps = (name: string, pattern: string): boolean =>
  minimatch(name, pattern, { ...PLAIN, nobrace: true });

const asOneStep = (text: string): string => text.replaceAll('/', '\u{E000}');

/** Here `*` crosses `/`, as in git's pathspecs and an Application's `include` and `exclude`. */
export const matchesGreedily = (name: string, pattern: string): boolean =>
  minimatch(asOneStep(name), asOneStep(pattern), PLAIN);
