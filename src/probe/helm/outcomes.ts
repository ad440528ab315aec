import type { Outcome } from '../../model/record.ts';
import type { Probe } from './probe.ts';

export async function outcomesOf(probe: Probe): Promise<Outcome[]> {
  if (probe.overrides().length === 0) return [];
  const { used } = await probe.landings();
  return probe.overrides().map((setting) => ({
    entry: probe.entryOf(setting),
    target: probe.target,
    state: used.has(setting) ? 'live' : 'dormant',
  }));
}
