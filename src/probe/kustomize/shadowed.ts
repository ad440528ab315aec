import { splitName } from '../../images/name.ts';
import { placeOf } from '../../model/place.ts';
import { repositoryOf } from '../../overrides/names.ts';
import { type ImageEntry, isReached, resultOn } from './entry.ts';
import type { Moment } from './history.ts';
import { spotOf } from './locate.ts';
import type { Passer, Verdict } from './passers.ts';
import { changeEntry } from './remedy.ts';
import { ownPieces } from './version.ts';

/** One time that an entry applied. */
export interface Use {
  entry: ImageEntry;
  line: Moment[];
  index: number;
}

/** An entry would have given `lost`, but `rival` decides. To agree with the rival is no fault. */
function outranked(lost: string, rival: Moment, why: string): Verdict {
  if (lost === rival.value) return { state: 'dormant' };
  const piece = ownPieces(rival)[0] ?? rival.pieces[0]!;
  return {
    state: 'shadowed',
    onlyTag: repositoryOf(lost) === repositoryOf(rival.value),
    why,
    related: async () => [{ ...placeOf(await spotOf(piece)), message: `makes it ${rival.value}` }],
  };
}

/** The entry would match, had something before it not changed the name. */
export function renamedEarlier(entry: ImageEntry, passers: Passer[]): Verdict | undefined {
  const verdicts = passers.flatMap(({ before, met, history }) => {
    const matched = before.findLastIndex(({ value }) => entry.matches(value));
    const [moment, rival, now] = [before[matched], before[matched + 1], before.at(-1)];
    if (!moment || !rival || !now || !history || !isReached(history.route)) return [];
    const why = `${rival.by.layer.name} has changed ${moment.value} to ${met} by then, and an entry sees only that name.`;
    const remedy = () => changeEntry(entry, { name: splitName(met).repository });
    // Renamed to follow an entry of its own list, it would undo that one: which to keep is for a person to say.
    return [{ ...outranked(resultOn(entry, now.value), now, why), ...(rival.by.layer !== entry.layer && { remedy }) }];
  });
  return verdicts.find(({ state }) => state === 'shadowed') ?? verdicts[0];
}

/** The entry would match, had the chart's values not changed the name. */
export function renamedByValues(entry: ImageEntry, passers: Passer[]): Verdict | undefined {
  const verdicts = passers.flatMap(({ upstream, history, met, slot }): Verdict[] => {
    const original = upstream?.original;
    if (!original || !entry.matches(original) || !history || !isReached(history.route)) return [];
    const lost = resultOn(entry, met);
    if (lost === slot.image) return [{ state: 'dormant' }];
    return [
      {
        state: 'shadowed',
        onlyTag: repositoryOf(lost) === repositoryOf(slot.image),
        why: `The chart's values have changed ${original} to ${met} by then, and an entry sees only that name.`,
        remedy: () => changeEntry(entry, { name: splitName(met).repository }),
      },
    ];
  });
  return verdicts.find(({ state }) => state === 'shadowed') ?? verdicts[0];
}

/** To be outranked by an overlay is what a base is for. To be undone in the same kustomization is a mistake. */
function verdictOn({ entry, line, index }: Use): Verdict {
  const moment = line[index]!;
  const rival = line.slice(index + 1).find(({ pieces }) => !pieces.some(({ writer }) => writer.entry === entry));
  if (!rival || rival.by.layer !== entry.layer) return { state: 'live' };
  const leadsOn = rival.by.kind === 'image' && !rival.by.entry.matches(moment.previous?.value ?? '');
  if (leadsOn) return { state: 'live' };
  const culprit = rival.by.kind === 'image' ? 'entry' : 'replacement or transformer';
  return outranked(moment.value, rival, `It gives ${moment.value}, but a later ${culprit} makes that ${rival.value}.`);
}

/** What became of an entry that applied. */
export function verdictOnUses(uses: Use[]): Verdict {
  const verdicts = uses.map(verdictOn);
  const first = (wanted: Verdict['state']) => verdicts.find(({ state }) => state === wanted);
  return first('live') ?? first('shadowed') ?? { state: 'dormant' };
}
