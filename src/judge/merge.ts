import fs from 'node:fs';
import * as v from 'valibot';
import type { FailOn, Report } from '../model/report.ts';
import { unique, uniqueBy } from '../system/collections.ts';
import { messageOf, NoVerdict } from '../system/errors.ts';
import { decodeText } from '../yaml/text.ts';
import { conclude, requireTargets } from './conclude.ts';
import type { Judgement } from './judgement.ts';

const list = v.array(v.unknown());
const shardReport = v.object({
  version: v.literal(1),
  failOn: v.picklist(['error', 'warning', 'never']),
  shard: v.object({
    index: v.number(),
    count: v.number(),
    run: v.string(),
    judgement: v.looseObject({ head: list, before: list, strays: list, exceptions: list, notes: list }),
  }),
});

function readShard(file: string) {
  let data: unknown;
  try {
    data = JSON.parse(decodeText(fs.readFileSync(file)));
  } catch (error) {
    throw new NoVerdict(`${file} cannot be read as JSON: ${messageOf(error)}`);
  }
  if (!v.is(shardReport, data)) throw new NoVerdict(`${file} is not a report of "check --shard I/N --format json".`);
  return { ...data.shard, judgement: data.shard.judgement as unknown as Judgement, failOn: data.failOn, file };
}

function requireWhole(shards: ReturnType<typeof readShard>[]): void {
  const [first] = shards;
  if (!first) throw new NoVerdict('There is no report to merge.');
  const other = shards.find(({ count, run }) => count !== first.count || run !== first.run);
  if (other) throw new NoVerdict(`${first.file} and ${other.file} are not shards of the same check.`);
  const present = new Set(shards.map(({ index }) => index));
  const missing = Array.from({ length: first.count }, (_, index) => index + 1).filter((index) => !present.has(index));
  if (missing.length === 0) return;
  throw new NoVerdict(
    `The report of shard ${missing.map((index) => `${index}/${first.count}`).join(', ')} is missing, so there is no verdict.`,
  );
}

function join(parts: Judgement[]): Judgement {
  const isEverywhere = ({ line, column }: Judgement['exceptions'][number]) =>
    parts.every(({ exceptions }) => exceptions.some((other) => other.line === line && other.column === column));
  return {
    ...parts[0]!,
    head: uniqueBy(
      parts.flatMap(({ head }) => head),
      ({ key }) => key,
    ),
    before: uniqueBy(
      parts.flatMap(({ before }) => before),
      ({ key }) => key,
    ),
    strays: parts.flatMap(({ strays }) => strays),
    untouched: Math.min(...parts.map(({ untouched }) => untouched)),
    exceptions: parts[0]!.exceptions.filter(isEverywhere),
    notes: unique(parts.flatMap(({ notes }) => notes)),
  };
}

/** The report that the shards' check would have given in one run. */
export function mergeReports(files: string[], failOn?: FailOn): Report {
  const shards = files.map(readShard).toSorted((a, b) => a.index - b.index);
  requireWhole(shards);
  return requireTargets(conclude(join(shards.map(({ judgement }) => judgement)), failOn ?? shards[0]!.failOn));
}
