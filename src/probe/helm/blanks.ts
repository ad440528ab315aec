import { splitName } from '../../images/name.ts';
import type { Path } from '../../model/place.ts';
import { valueAt } from '../../model/resource.ts';
import { textOf } from '../../render/helm/chart.ts';
import { findLiteral, isAboutImage, type Literal, occurrencesIn, templateOf } from './literals.ts';
import type { Probe } from './probe.ts';
import { isVersionRole, type Role, roleOf } from './roles.ts';
import type { Segment } from './segments.ts';
import type { Sighting } from './trial.ts';
import { isBlank, parentKey, type Setting } from './values.ts';

function roleAt(image: string, offset: number): Role {
  const { repository, tag = '' } = splitName(image);
  if (offset === 0 && image.startsWith('/')) return 'registry';
  if (offset < repository.length || repository === '' || repository.endsWith('/')) return 'repository';
  return image.includes('@') && offset > repository.length + tag.length ? 'digest' : 'tag';
}

const blanksOf = (probe: Probe): Setting[] => probe.values().winners.filter(({ value }) => isBlank(value));

/** An empty key for `role` beside those that gave the name. */
export function blankBeside(probe: Probe, segments: Segment[], role: Role): Setting | undefined {
  const parents = segments.map(({ setting }) => parentKey(setting.path)).toReversed();
  const blanks = blanksOf(probe).filter(({ path }) => roleOf(path) === role);
  return parents.flatMap((parent) => blanks.filter(({ path }) => parentKey(path) === parent))[0];
}

/** The empty keys that the resource's template names on a line about an image. */
function blanksInTemplate(probe: Probe, { resource }: Sighting): Setting[] {
  const template = templateOf(probe.release.chart, resource);
  if (!template) return [];
  const { chart, name, prefix } = template;
  return blanksOf(probe).filter(({ path }) => {
    const uses = occurrencesIn(
      chart,
      name,
      `.Values.${path.slice(path[0] === 'global' ? 0 : prefix.length).join('.')}`,
    );
    return uses.some(isAboutImage);
  });
}

/** The unset image key for which a template falls back on a literal, as in `.Values.image.registry | default "quay.io"`. */
export function keyOver(probe: Probe, { resource }: Sighting, { chart, name, offset }: Literal): Path | undefined {
  const text = textOf(chart, name);
  const lines = text.slice(text.lastIndexOf('\n', offset) + 1).split('\n', 2);
  // A literal that is put in a variable is used on the next line.
  const around = /\$\w+ *:?=/.test(lines[0] ?? '') ? lines.join() : (lines[0] ?? '');
  if (!/\b(?:default|coalesce|or)\b/.test(around)) return undefined;
  const prefix = templateOf(probe.release.chart, resource)?.prefix ?? [];
  return [...around.matchAll(/\.Values\.([\w.)]+)/g)]
    .map(([, keys = '']) => keys.replaceAll(')', '').split('.'))
    .map((keys) => (keys[0] === 'global' ? keys : [...prefix, ...keys]))
    .find((path) => roleOf(path) && !isVersionRole(roleOf(path)) && isBlank(valueAt(probe.values().merged, path)));
}

/** The key that left out the part of a name at `offset`. Empty values get no marker: one would change which wins. */
export function blankAt(probe: Probe, sighting: Sighting, segments: Segment[], offset: number): Path | undefined {
  const role = roleAt(sighting.found.image, offset);
  const named = blanksInTemplate(probe, sighting);
  const blank =
    blankBeside(probe, segments, role) ??
    named.find(({ path }) => roleOf(path) === role) ??
    blanksOf(probe).find(({ path, layer }) => layer.author === 'user' && roleOf(path) === role) ??
    named.find(({ path }) => (roleOf(path) ?? 'image') === 'image');
  if (blank) return blank.path;

  const neighbour = segments.at(-1)?.setting.path;
  const unset = neighbour && [...neighbour.slice(0, -1), role];
  const isRead = findLiteral(probe.release.chart, sighting.resource, `.${role}`).length > 0;
  return unset && isRead && valueAt(probe.values().merged, unset) === undefined ? unset : undefined;
}
