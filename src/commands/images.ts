import { inspect } from '../check.ts';
import { IMAGES_ONLY } from '../model/options.ts';
import { formatImages, IMAGE_FORMATS } from '../report/images.ts';
import { missingNames } from '../rules/existence.ts';
import { isAllowed } from '../policy/match.ts';
import { unique } from '../system/collections.ts';
import { type Arguments, checkOptions } from './arguments.ts';
import { oneOf } from './option-values.ts';
import { print, tell, tellFailures } from './terminal.ts';

export async function imagesCommand(args: Arguments): Promise<number> {
  const format = oneOf('format', args.values.format ?? 'list', IMAGE_FORMATS);
  const options = await checkOptions(args);
  const { verify = false } = options;
  const { report, policy } = await inspect({ ...options, ...IMAGES_ONLY });

  const names = unique(report.images.map(({ image, destination }) => destination ?? image));
  const missing = verify ? await missingNames(names, policy) : undefined;
  const images = report.images.map((entry) => ({ ...entry, missing: missing?.has(entry.destination ?? entry.image) }));
  print(formatImages({ ...report, images, verified: verify }, format));

  const homeless = images.filter(
    ({ image, variant, destination }) => !destination && !isAllowed(policy, variant, image),
  );
  if (format === 'mirror' && homeless.length > 0) {
    const listed = unique(homeless.map(({ image }) => image)).join(', ');
    tell(`These have no known place in the mirror. Give their registries under "mirrors" in the policy: ${listed}`);
  }
  return tellFailures(report);
}
