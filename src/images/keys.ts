import { remember } from '../system/collections.ts';

/** What a setting's value is to an image's name. */
export type Role = 'image' | 'registry' | 'repository' | 'name' | 'tag' | 'digest';

/** What the name of a key, variable or flag says about its value. */
export interface Meaning {
  role?: Role;
  /** The words before the role, which tie `INIT_IMAGE` to `INIT_VERSION`. */
  stem: string;
  /** It has the word "image". */
  saysImage: boolean;
  /** It ends in that word, so even `busybox` is likely an image. */
  endsInImage: boolean;
  /** The value names an image that is pushed, matched or quoted, not pulled. */
  notPulled: boolean;
  /** The value may look like an image, but is another thing kept in a registry. */
  artifact: boolean;
}

const IMAGE = /^(?:[a-z]*images?|img)$/;
const ENDINGS: [RegExp, Role][] = [
  [/(?:^| )(?:(?:image|container|docker|default|system) )*(?:registry(?: (?:url|host|server))?|hub)$/, 'registry'],
  [/(?:^| )image (?:prefix|host)$/, 'registry'],
  [/(?:^| )(?:image )?(?:repository|repo)(?: url| uri)?$/, 'repository'],
  [/(?:^| )(?:image |new )?(?:tag|version)$/, 'tag'],
  [/(?:^| )(?:image )?(?:digest|sha|sha256)$/, 'digest'],
  [/^new name$|(?:^| )image(?: (?:name|ref|reference|url|uri|path|spec|location|override))?$/, 'image'],
  [/(?:^| )name$/, 'name'],
];

const words = (list: string) => new Set(list.split(' '));

/** After "image", these say that the value is about images and is not one. */
const ATTRIBUTES = words(
  'pull policy secret secrets credentials credential type format family project id size dir directory gc ' +
    'suffix class arch architecture platform os selector label labels annotation key field filter stream features',
);
const NOT_PULLED = words(
  'destination dest output push exempt exempted allowed allowlist whitelist exclude excluded ignore ignored deny ' +
    'denied denylist blacklist blocked pattern patterns regex regexp example examples',
);
const ARTIFACTS = words('chart charts artifact artifacts module modules model models cache policy rules tags');

function interpret(key: string): Meaning {
  // An annotation's or resource's prefix, as in `sidecar.istio.io/proxyImage`, names its owner.
  const all = key
    .slice(key.lastIndexOf('/') + 1)
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])/g, '$1$3 $2$4')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean)
    .map((word) => (IMAGE.test(word) ? 'image' : word));
  const at = all.lastIndexOf('image');
  const saysImage = at >= 0 && !ATTRIBUTES.has(all[at + 1] ?? '');
  const phrase = all.join(' ');
  const [ending, role] = ENDINGS.find(([pattern]) => pattern.test(phrase)) ?? [];
  // `RELATED_IMAGE_REGISTRY` or `RELATED_IMAGE_KAFKA` is an image, whatever its last word.
  const whole = phrase.startsWith('related image ') && role !== 'name' && role !== 'tag';
  return {
    role: whole ? 'image' : (role ?? (saysImage ? 'image' : undefined)),
    stem: ending && !whole ? phrase.replace(ending, '') : phrase,
    saysImage,
    endsInImage: all.at(-1) === 'image',
    notPulled: all.some((word) => NOT_PULLED.has(word)),
    artifact: all.some((word) => ARTIFACTS.has(word)),
  };
}

const MAX_KEY = 200;
const meanings = new Map<string, Meaning>();

export const meaningOf = (key: string): Meaning =>
  meanings.get(key) ?? remember(meanings, key, () => interpret(key.slice(-MAX_KEY)));
