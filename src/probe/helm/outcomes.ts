import type { Outcome } from '../../model/record.ts';
import type { Probe } from './probe.ts';
import type { Verdict } from './shadowed.ts';
import type { Setting } from './values.ts';

const OUTRANKED: Verdict = { state: 'dormant', why: 'Later values take its place.' };

/** What became of each override. The templates are studied only when a marker came out in no image. */
export async function outcomesOf(probe: Probe): Promise<Outcome[]> {
  const overrides = probe.overrides();
  if (overrides.length === 0) return [];
  const { live } = await probe.landings();
  const vanished = overrides.filter((setting) => probe.wins(setting) && !live.has(setting));
  const verdicts =
    vanished.length === 0 ? undefined : await (await import('./vanished.ts')).judgeVanished(probe, vanished);

  const verdictOn = (setting: Setting): Verdict => {
    if (probe.wins(setting)) return verdicts?.get(setting) ?? { state: 'live' };
    const winner = probe.values().winnerAt(setting.path);
    const verdict = winner && verdicts?.get(winner);
    return verdict?.state === 'dead' && setting.layer.author === 'user'
      ? { state: 'dead', why: verdict.why }
      : OUTRANKED;
  };
  return overrides.map((setting) => ({ entry: probe.entryOf(setting), target: probe.target, ...verdictOn(setting) }));
}
