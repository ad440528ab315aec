import { splitName } from '../../images/name.ts';
import { lastSegment, programOf } from '../../overrides/names.ts';
import { allCharts } from '../../render/kustomize/layer.ts';
import { unique } from '../../system/collections.ts';
import { nearest } from '../../system/nearest.ts';
import { fieldsMatching, type ImageEntry } from './entry.ts';
import { nearMiss } from './near-miss.ts';
import { imageAddedLater, imageOutOfReach, settingOutOfReach } from './out-of-reach.ts';
import { type Passer, passersBy, turnOf, type Verdict } from './passers.ts';
import { renamedByValues, renamedEarlier } from './shadowed.ts';
import type { Built } from './traced.ts';
import type { Walk } from './walk.ts';

const DORMANT: Verdict = { state: 'dormant' };
const MAX_LISTED = 5;

const namesOf = (passers: Passer[]): string[] =>
  unique(passers.map(({ met }) => splitName(met).repository)).filter(Boolean);

/** An input names the image, in something that a patch deletes or that is only local configuration. */
function leftOut(entry: ImageEntry, { subjects }: Walk): Verdict | undefined {
  const changes = subjects.flatMap((subject) => subject.changes.slice(0, turnOf(entry, subject) + 1));
  const names = changes.some((change) => {
    if (change.kind !== 'write') return false;
    const { pointer, data } = change.fragment;
    return fieldsMatching(entry, { [pointer.at(-1) ?? '']: data }).length > 0;
  });
  return names ? DORMANT : undefined;
}

/** A chart has the image, in a part that its values switch off. */
async function switchedOff(entry: ImageEntry, { root }: Walk): Promise<Verdict | undefined> {
  const program = programOf(entry.name).replace(/^\/(library\/)?/, '');
  const mentions = await Promise.all(allCharts(root).map((chart) => chart.mentions(program)));
  return mentions.includes(true) ? DORMANT : undefined;
}

function matchesNothing(names: string[]): Verdict {
  const listed = names.slice(0, MAX_LISTED).join(', ') + (names.length > MAX_LISTED ? ' and more' : '');
  return {
    state: 'dead',
    why: `No image has that name${names.length > 0 ? `; the names there are ${listed}` : ''}.`,
    remedy: async () => ({ advice: 'Give the entry the name of an image, or remove it.', edits: [] }),
  };
}

/** Why an entry that is proven to change nothing does not: the best founded reason first. */
export async function explainIdle(entry: ImageEntry, { walk, images, resources }: Built): Promise<Verdict> {
  const passers = passersBy(entry, images);
  // An image that another entry of the list has taken is not the one that this entry was meant for.
  const free = passers.filter(
    ({ history }) => !history?.line.some(({ by }) => by.kind === 'image' && by.layer === entry.layer),
  );
  const typo = nearest(entry.name, namesOf(free));
  return (
    renamedEarlier(entry, passers) ??
    renamedByValues(entry, passers) ??
    imageOutOfReach(entry, passers) ??
    settingOutOfReach(entry, resources) ??
    leftOut(entry, walk) ??
    imageAddedLater(entry, images) ??
    nearMiss(entry, free, ({ met }) => programOf(met) === programOf(entry.name)) ??
    nearMiss(entry, free, ({ met }) => lastSegment(met) === lastSegment(entry.name)) ??
    (await switchedOff(entry, walk)) ??
    nearMiss(entry, free, ({ met }) => splitName(met).repository === typo) ??
    nearMiss(entry, free, ({ slot }) => slot.container === entry.name) ??
    nearMiss(entry, free, ({ met }) => lastSegment(met) === lastSegment(entry.record.value)) ??
    matchesNothing(namesOf(passers))
  );
}
