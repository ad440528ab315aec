import { inspect } from '../check.ts';
import { explain } from '../report/explain.ts';
import { NoVerdict } from '../system/errors.ts';
import { type Arguments, checkOptions } from './arguments.ts';
import { print, tellFailures, usesColor } from './terminal.ts';

export async function explainCommand({ values, positionals: [image, ...positionals] }: Arguments): Promise<number> {
  if (!image) throw new NoVerdict('Name the image to explain: imagegate explain IMAGE [PATH…]');
  const { report, resolution } = await inspect(await checkOptions({ values, positionals }));
  const explanation = await explain(image, resolution, report, usesColor());
  tellFailures(report);
  if (explanation === undefined)
    throw new NoVerdict(`No target deploys ${image}. "imagegate images" lists what they do.`);
  print(explanation);
  return 0;
}
