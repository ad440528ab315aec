import { parseName, splitName } from '../../images/name.ts';
import { repositoryOf } from '../../overrides/names.ts';
import { canBeNamed, type ImageEntry, isReached } from './entry.ts';
import { type Passer, pointingAt, type Verdict } from './passers.ts';
import { changeEntry } from './remedy.ts';

function mismatch(entry: ImageEntry, { met, slot }: Passer): string {
  const name = splitName(met).repository;
  if (!canBeNamed(met)) return `Kustomize cannot match ${met}, because of a placeholder or other unusual text in it.`;
  if (splitName(entry.name).repository === name) return `Its name matches only that version, and the image is ${met}.`;
  if (repositoryOf(entry.name) === repositoryOf(met)) {
    return `Kustomize compares names as written, and the image is spelled ${name}.`;
  }
  return slot.container === entry.name
    ? `That is the name of a container, but an entry goes by the name of the image, which is ${name}.`
    : `No image has that name. The nearest is ${name}.`;
}

/** The entry is meant for an image that it does not match, if `isMeant` says so of one. */
export function nearMiss(
  entry: ImageEntry,
  passers: Passer[],
  isMeant: (passer: Passer) => boolean,
): Verdict | undefined {
  const passer = passers.find((each) => isMeant(each) && !entry.matches(each.met));
  if (!passer) return undefined;
  const { met, slot, history } = passer;
  const name = splitName(met).repository;
  const renamingHelps = parseName(met).valid && canBeNamed(met) && history && isReached(history.route);
  return {
    state: 'dead',
    why: mismatch(entry, passer),
    related: pointingAt(slot, `the image is ${met}`),
    remedy: renamingHelps ? () => changeEntry(entry, { name }) : undefined,
  };
}
