export async function satisfies(version: string, range: string): Promise<boolean> {
  if (version === range || range === '') return true;
  const { pickVersion } = await import('../../sources/versions.ts');
  return pickVersion([version], range) !== undefined;
}

/** Some version that Helm will match with a dependency that asks for `range`. */
export async function versionIn(range: string): Promise<string> {
  if (/^v?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/.test(range)) return range;
  const { default: semver } = await import('semver');
  const terms = semver.validRange(range.replaceAll(',', ' '), { loose: true });
  return (terms && semver.minVersion(terms)?.version) || '0.0.0';
}
