import type { Outcome } from '../../model/record.ts';
import type { Target } from '../../model/target.ts';
import type { Build } from '../../render/kustomize/build.ts';
import { groupBy } from '../../system/collections.ts';
import { type ImageEntry, matches } from './entry.ts';
import type { History } from './history.ts';
import { explainIdle, type Image, outranked, type Verdict } from './idle.ts';
import { provenIdle } from './sentinel.ts';
import type { Walk } from './walk.ts';

const LIVE: Verdict = { state: 'live' };

/** One time that an entry applied. */
interface Use {
  entry: ImageEntry;
  line: History['line'];
  index: number;
}

/** To be outranked by an overlay is what a base is for. To be undone in the same kustomization is a mistake. */
function verdictOn({ entry, line, index }: Use): Verdict {
  const moment = line[index]!;
  const rival = line.slice(index + 1).find(({ pieces }) => !pieces.some(({ writer }) => writer.entry === entry));
  if (!rival || rival.by.layer !== entry.layer) return LIVE;
  const leadsOn = rival.by.kind === 'image' && !matches(rival.by.entry, moment.previous?.value ?? '');
  if (leadsOn) return LIVE;
  const culprit = rival.by.kind === 'image' ? 'entry' : 'replacement or transformer';
  return outranked(moment.value, rival, `It gives ${moment.value}, but a later ${culprit} makes that ${rival.value}.`);
}

function verdictOnAll(uses: Use[]): Verdict {
  const verdicts = uses.map(verdictOn);
  return (
    verdicts.find(({ state }) => state === 'live') ?? verdicts.find(({ state }) => state === 'shadowed') ?? verdicts[0]!
  );
}

const isTheUsers = ({ data, layer: { kustomization } }: ImageEntry): boolean =>
  kustomization.file !== undefined || kustomization.edited?.includes(data) === true;

/** What became of each entry that the user can edit. Only those that no history shows cost a further build. */
export async function outcomesOf(images: Image[], walk: Walk, build: Build, target: Target): Promise<Outcome[]> {
  const everyUse = images.flatMap(({ history: { line = [] } = {} }) =>
    line.flatMap(({ by }, index): Use[] => (by.kind === 'image' ? [{ entry: by.entry, line, index }] : [])),
  );
  const uses = groupBy(everyUse, ({ entry }) => entry);
  for (const entry of uses.keys()) entry.used = true;
  const entries = [...walk.entries.values()].filter((entry) => entry.record.value !== '' && isTheUsers(entry));
  const idle = new Set(
    await provenIdle(
      build,
      entries.filter(({ used }) => !used),
    ),
  );

  return Promise.all(
    entries.map(async (entry): Promise<Outcome> => {
      const seen = uses.get(entry);
      const verdict = idle.has(entry) ? await explainIdle(entry, images, walk) : seen ? verdictOnAll(seen) : LIVE;
      return { entry: entry.record, target, ...verdict };
    }),
  );
}
