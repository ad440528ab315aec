import { inspect } from '../check.ts';
import { explain, matching } from '../report/explain.ts';
import { NoVerdict } from '../system/errors.ts';
import { type Arguments, checkOptions } from './arguments.ts';
import { print, tellFailures, usesColor } from './terminal.ts';

export async function explainCommand({ values, positionals: [image, ...positionals] }: Arguments): Promise<number> {
  if (!image) throw new NoVerdict('Name the image to explain: imagegate explain IMAGE [PATH…]');
  const options = await checkOptions({ values, positionals });
  const { report, resolution } = await inspect({ ...options, focus: (images) => matching(image, images) });
  const explanation = await explain(image, resolution, report, usesColor());
  tellFailures(report);
  if (explanation === undefined)
    throw new NoVerdict(`No target deploys ${image}. "imagegate images" lists what they do.`);
  print(explanation);
  return 0;
}
