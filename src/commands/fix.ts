import fs from 'node:fs';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff/lib/patch/create.js';
import { type Repair, repair } from '../fix/repair.ts';
import { gates } from '../model/report.ts';
import { holdsSecret } from '../repo/source-lines.ts';
import { plain } from '../report/plain.ts';
import { counted, showPlace } from '../report/wording.ts';
import { writeAtomically } from '../system/atomic.ts';
import { unique } from '../system/collections.ts';
import { NoVerdict } from '../system/errors.ts';
import { type Arguments, checkOptions } from './arguments.ts';
import { print, tell } from './terminal.ts';

function printDiff({ tree, edited }: Repair): void {
  for (const [file, bytes] of edited) {
    const [before, after] = [tree.bytes(file).toString(), bytes.toString()];
    // A Secret's lines may stand next to the changed ones.
    const context = holdsSecret(before) ? 0 : 3;
    const patch = createTwoFilesPatch(`a/${file}`, `b/${file}`, before, after, undefined, undefined, {
      context,
      headerOptions: FILE_HEADERS_ONLY,
    });
    print(process.stdout.isTTY || process.env.CI ? plain(patch) : patch);
  }
}

function write({ tree, edited, originals }: Repair): void {
  for (const [file, bytes] of edited) {
    const location = tree.onDisk(file)!;
    if (!fs.readFileSync(location).equals(originals.get(file)!))
      throw new NoVerdict(`${file} changed meanwhile. Run fix again.`);
    writeAtomically(location, bytes);
  }
}

export async function fixCommand(args: Arguments): Promise<number> {
  const options = await checkOptions(args);
  if (options.input) throw new NoVerdict('Standard input cannot be fixed.');
  const result = await repair(options);
  const dryRun = args.values['dry-run'];
  if (dryRun) printDiff(result);
  else write(result);

  const verb = dryRun ? 'Would fix' : 'Fixed';
  const lines = result.fixed.map((finding) => `${verb} ${showPlace(finding)}: ${finding.fix?.description}`);
  for (const line of unique(lines)) tell(line);
  const left = result.report.findings.filter((finding) => gates(finding, 'error')).length;
  const rest = left > 0 ? ` ${counted(left, 'error')} left with no proven fix: see "imagegate check".` : '';
  tell(`${verb} ${counted(result.fixed.length, 'finding')} in ${counted(result.edited.size, 'file')}.${rest}`);
  return left > 0 ? 1 : 0;
}
