import { showPath, type Spot } from '../../model/place.ts';
import type { Entry } from '../../model/record.ts';
import { type Chart, textOf } from '../../render/helm/chart.ts';
import type { Release } from '../../render/helm/release.ts';
import { once, remember } from '../../system/collections.ts';
import { templatesOf } from './literals.ts';
import { isForImage, mayBeForImage, roleOf } from './roles.ts';
import { imageKeysOf, nearKeys } from './slips.ts';
import { parentKey, type Setting, settingsOf, type Values } from './values.ts';

export const isUmbrella = (chart: Chart): boolean =>
  !chart.tree.foreign && chart.subcharts.some((sub) => !sub.chart.library);

/** An umbrella's own values are overrides, but for those that its own templates use. A global registry moves all. */
function forSubcharts(chart: Chart, values: Values): Setting[] {
  const templates = once(() => templatesOf(chart).map((name) => textOf(chart, name)));
  const isPassedOn = ({ path }: Setting) => {
    const isForSubchart = chart.subcharts.some(({ key }) => key === path[0]);
    const isGlobal = path[0] === 'global';
    const steps = isGlobal ? path.length : isForSubchart ? Math.max(path.length - 1, 2) : 1;
    const mention = path.slice(0, steps).join('.');
    return (isGlobal && roleOf(path) === 'registry') || !templates().some((text) => text.includes(mention));
  };
  const own = values.layers.findLast(({ author, prefix }) => author === 'default' && prefix.length === 0);
  return (own ? settingsOf(own) : []).filter((setting) => isForImage(setting) && isPassedOn(setting));
}

/** What the user wrote in order to change an image, outranked or not. The values are read only if there can be any. */
export function overridesOf({ chart, layers }: Release, values: () => Values): Setting[] {
  const given = layers.filter(({ author, locate }) => author === 'user' && locate).flatMap(settingsOf);
  const defaults = () => values().layers.filter(({ author }) => author === 'default');
  const near = once(() => nearKeys(chart, imageKeysOf(defaults().flatMap(settingsOf))));
  // A bare `tag` says nothing by itself, but does where the chart lacks it and has `image.tag`.
  const isAstray = (setting: Setting) =>
    mayBeForImage(setting) &&
    values()
      .at(setting.path)
      .every(({ layer }) => layer.author === 'user') &&
    near()(setting.path).length > 0;
  const isTagOfImage = (setting: Setting) =>
    roleOf(setting.path) === 'tag' &&
    mayBeForImage(setting) &&
    values().winners.some(
      (peer) => parentKey(peer.path) === parentKey(setting.path) && roleOf(peer.path) !== 'image' && isForImage(peer),
    );
  const own = given.filter((setting) => isForImage(setting) || isAstray(setting) || isTagOfImage(setting));
  return [...(isUmbrella(chart) ? forSubcharts(chart, values()) : []), ...own];
}

/** Undefined in a file that is not the user's. */
export const spotOf = ({ path, layer }: Pick<Setting, 'path' | 'layer'>, text?: string): Promise<Spot> | undefined =>
  layer.locate?.(path.slice(layer.prefix.length), text === undefined ? undefined : { text });

const entries = new WeakMap<Setting, Entry>();

export function entryOf(setting: Setting, elsewhere: () => Promise<Spot>): Entry {
  return remember(entries, setting, () => ({
    source: 'helm',
    key: showPath(setting.path),
    value: setting.layer.secret ? '(secret)' : String(setting.value),
    locate: () => spotOf(setting) ?? elsewhere(),
  }));
}
