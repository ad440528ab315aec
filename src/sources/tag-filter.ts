/** Tells the versions that a range may choose from. */
export type Admits = (version: string) => boolean;

/** Flux's `semverFilter`: a Go regular expression for tags, in which a version's `+` is `_`. */
export async function tagFilter(pattern: string | undefined): Promise<Admits> {
  if (pattern === undefined) return () => true;
  const regex = (await import('re2js')).RE2JS.compile(pattern);
  return (version) => regex.matcher(version.replace('+', '_')).find();
}
