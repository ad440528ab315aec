import type { Resource } from '../model/resource.ts';
import { type Pieces, spell } from './assemble.ts';
import { isBuiltIn } from './containers.ts';
import type { Candidate } from './evidence.ts';
import { describesMachines } from './kinds.ts';
import { parseName } from './name.ts';
import { withDefaults } from './parameters.ts';
import { firstPlaceholder, maskPlaceholders } from './placeholder.ts';
import { looksLikeImage } from './shape.ts';
import type { Site } from './site.ts';

/** Whether the site was read out of a document or script in a string. */
const isEmbedded = ({ host, key }: Site): boolean =>
  host !== undefined && (key !== undefined || host.value.includes('\n'));

/** Outside a container's image, a leading template or variable is more often the application's than a pipeline's. */
function isFilledAtRunTime(image: string, site: Site): boolean {
  const placeholder = firstPlaceholder(image);
  if (placeholder?.offset !== 0 || placeholder.text.startsWith('ko://')) return false;
  if (!isEmbedded(site)) return image.startsWith('$(') && placeholder.text === image;
  return !(image.startsWith('${') && image.includes('/', placeholder.text.length));
}

/** A script or an expression may join `"quay.io/"` to the rest of a name. */
const isFragment = (image: string, site: Site): boolean =>
  isEmbedded(site) && site.parent === site.host && /[/:@-]$/.test(image) && !parseName(image).valid;

/** The candidate's name with the defaults of run-time parameters put in; undefined if it is no image. */
export function accepted({ pieces: written, evidence }: Candidate, site: Site, resource: Resource): Pieces | undefined {
  const pieces = withDefaults(written, resource);
  if (!pieces) return undefined;
  const image = spell(pieces);
  // Istio's injector replaces `auto`, and a policy's pod has patterns for images.
  if (image === 'auto' || (!isBuiltIn(resource) && /^[!?^]|\*/.test(image))) return undefined;
  if (evidence === 'declared') return pieces;
  if (isFilledAtRunTime(image, site) || isFragment(image, site)) return undefined;
  const mayBeDisk = describesMachines(resource.group) && !/[:@]/.test(maskPlaceholders(image, 'x'));
  return !mayBeDisk && looksLikeImage(image, evidence) ? pieces : undefined;
}
