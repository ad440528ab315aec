import { parseName, splitName } from '../../images/name.ts';
import { placeOf } from '../../model/place.ts';
import type { Outcome, Remedy, Slot } from '../../model/record.ts';
import { isMapping, showResource } from '../../model/resource.ts';
import { lastSegment, programOf, repositoryOf } from '../../overrides/names.ts';
import { allCharts } from '../../render/kustomize/layer.ts';
import { unique } from '../../system/collections.ts';
import { nearest } from '../../system/nearest.ts';
import { type ImageEntry, isReached, matches, resultsOf } from './entry.ts';
import type { History } from './history.ts';
import { spotOf } from './locate.ts';
import { changeEntry } from './remedy.ts';
import type { Traced } from './traced.ts';
import { versionOf } from './version.ts';
import type { Walk } from './walk.ts';

export type Verdict = Omit<Outcome, 'entry' | 'target'>;
export type Image = Traced & { slot: Slot };

type Moment = History['line'][number];

/** An image that passed an entry by. */
interface Passer extends Image {
  /** What its field held until then, the oldest first. */
  before: Moment[];
  /** The name that the entry met. */
  met: string;
}

const MAX_LISTED = 5;

function passersBy(entry: ImageEntry, images: Image[]): Passer[] {
  return images.flatMap((image) => {
    const { history, part } = image;
    if (!history) return [{ ...image, before: [], met: part.text }];
    const turn = history.subject.changes.findIndex((change) => change.kind === 'image' && change.entry === entry);
    const before = history.line.filter(({ change }) => change < turn);
    const last = before.at(-1);
    return last ? [{ ...image, before, met: history.final.value === part.text ? last.value : part.text }] : [];
  });
}

const pointingAt = (slot: Slot, message: string) => async () => [{ ...placeOf((await slot.trace(0)).spot), message }];

const resultOn = (entry: ImageEntry, moment: Moment): string => versionOf(resultsOf(entry, moment)[0]!, 0).value;

/** An entry that would have given `lost`, where `rival` gives something else. */
export function outranked(lost: string, rival: Moment, why: string): Verdict {
  if (lost === rival.value) return { state: 'dormant' };
  const written = rival.pieces.find((piece) => !rival.previous?.pieces.some(({ writer }) => writer === piece.writer));
  const piece = written ?? rival.pieces[0]!;
  return {
    state: 'shadowed',
    onlyTag: repositoryOf(lost) === repositoryOf(rival.value),
    why,
    related: async () => [{ ...placeOf(await spotOf(piece, piece.text.length)), message: `makes it ${rival.value}` }],
  };
}

function renamedEarlier(entry: ImageEntry, passers: Passer[]): Verdict | undefined {
  for (const { before, met, history } of passers) {
    const matched = before.findLastIndex(({ value }) => matches(entry, value));
    const [moment, rival] = [before[matched], before[matched + 1]];
    if (!moment || !rival || !history || !isReached(history.route)) continue;
    const now = before.at(-1)!;
    const name = splitName(met).repository;
    const why = `${rival.by.layer.name} has changed ${moment.value} to ${met} by then, and an entry sees only that name.`;
    return { ...outranked(resultOn(entry, now), now, why), remedy: () => changeEntry(entry, { name }) };
  }
  return undefined;
}

async function moveByHand(entry: ImageEntry, { slot, before }: Passer): Promise<Remedy> {
  const last = before.at(-1);
  const { advice, edits } = await slot.remedy(last?.value === slot.image ? resultOn(entry, last) : undefined);
  const { address } = await entry.locate([]);
  return {
    advice: `${advice} Then remove the entry.`,
    edits: address && edits.length > 0 ? [...edits, { ...address, action: 'remove' }] : [],
  };
}

function outOfReach(entry: ImageEntry, passers: Passer[]): Verdict | undefined {
  const named = ({ met, slot }: Passer) => [met, slot.image].some((name) => matches(entry, name));
  const passer = passers.find((each) => named(each) && !(each.history && isReached(each.history.route)));
  if (!passer) return undefined;
  const { slot } = passer;
  return {
    state: 'dead',
    why:
      `${slot.image} is in ${slot.field} of ${showResource(slot.resource)}, but an images entry changes only the image ` +
      'of containers and init containers, and the fields that `configurations` names.',
    related: pointingAt(slot, 'the entry does not reach this field'),
    remedy: () => moveByHand(entry, passer),
  };
}

/** Why an entry does not match the image that it is plainly meant for. */
function mismatch(entry: ImageEntry, met: string): string {
  const name = splitName(met).repository;
  if (!matches({ name }, met))
    return `Kustomize cannot match ${met}, because of a placeholder or other unusual text in it.`;
  if (splitName(entry.name).repository === name) return `Its name matches only that version, and the image is ${met}.`;
  if (repositoryOf(entry.name) === repositoryOf(met))
    return `Kustomize compares names as written, and the image is spelled ${name}.`;
  return `No image has that name. The nearest is ${name}.`;
}

function nearMiss(entry: ImageEntry, passers: Passer[], alike: (name: string) => boolean): Verdict | undefined {
  const passer = passers.find(({ met }) => alike(met) && !matches(entry, met));
  if (!passer) return undefined;
  const { met, slot, history } = passer;
  const name = splitName(met).repository;
  const renames = parseName(met).valid && matches({ name }, met) && history && isReached(history.route);
  return {
    state: 'dead',
    why: mismatch(entry, met),
    related: pointingAt(slot, `the image is ${met}`),
    remedy: renames ? () => changeEntry(entry, { name }) : undefined,
  };
}

function holdsMatch(entry: ImageEntry, node: unknown, key: string): boolean {
  if (typeof node === 'string') return /image|repository|reference/i.test(key) && matches(entry, node);
  if (Array.isArray(node)) return node.some((item) => holdsMatch(entry, item, key));
  return isMapping(node) && Object.entries(node).some(([inner, child]) => holdsMatch(entry, child, inner));
}

/** The image is in an input, in something that a patch deletes or that is only local configuration, or in a chart. */
async function isSwitchedOff(entry: ImageEntry, { subjects, root }: Walk): Promise<boolean> {
  const passing = subjects.filter(({ changes }) =>
    changes.some((change) => change.kind === 'image' && change.entry === entry),
  );
  const fragments = passing.flatMap(({ changes }) =>
    changes.flatMap((change) => (change.kind === 'write' ? [change.fragment] : [])),
  );
  if (fragments.some(({ data, pointer }) => holdsMatch(entry, data, pointer.at(-1) ?? ''))) return true;

  const program = programOf(entry.name).replace(/^\/(library\/)?/, '');
  const mentions = await Promise.all(allCharts(root).map((chart) => chart.mentions(program)));
  return mentions.includes(true);
}

function matchesNothing(names: string[]): Verdict {
  const listed = names.slice(0, MAX_LISTED).join(', ') + (names.length > MAX_LISTED ? ' and more' : '');
  return {
    state: 'dead',
    why: `No image has that name${names.length > 0 ? `; the names there are ${listed}` : ''}.`,
    remedy: async () => ({ advice: 'Give the entry the name of an image, or remove it.', edits: [] }),
  };
}

/** Why an entry that is proven to change nothing does not. */
export async function explainIdle(entry: ImageEntry, images: Image[], walk: Walk): Promise<Verdict> {
  const passers = passersBy(entry, images);
  const certain =
    renamedEarlier(entry, passers) ??
    outOfReach(entry, passers) ??
    nearMiss(
      entry,
      passers,
      (met) => repositoryOf(met) === repositoryOf(entry.name) || programOf(met) === programOf(entry.name),
    );
  if (certain) return certain;
  if (await isSwitchedOff(entry, walk)) return { state: 'dormant' };

  // An image that another entry has taken is not the one that this entry was meant for.
  const free = passers.filter(
    ({ history }) => !history?.line.some(({ by }) => by.kind === 'image' && by.layer === entry.layer),
  );
  const names = (among: Passer[]) => unique(among.map(({ met }) => splitName(met).repository));
  const typo = nearest(entry.name, names(free));
  return (
    nearMiss(entry, free, (met) => splitName(met).repository === typo) ??
    nearMiss(entry, free, (met) => lastSegment(met) === lastSegment(entry.name)) ??
    matchesNothing(names(passers))
  );
}
