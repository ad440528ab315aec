/** What a setting's value is to an image's name. */
export type Role = 'image' | 'registry' | 'repository' | 'name' | 'tag' | 'digest';

/** What the name of a key, variable or flag says about its value. */
export interface Meaning {
  role?: Role;
  /** The words before the role, which tie `INIT_IMAGE` to `INIT_VERSION`. */
  stem: string;
  /** It has the word "image", and not as in `imagePullPolicy`. */
  saysImage: boolean;
  /** It names one image outright, as `helperImage` does, so even a single word is likely one. */
  oneImage: boolean;
  /** The value names an image that is pushed, matched or quoted, not pulled. */
  notPulled: boolean;
  /** The value may look like an image, but is another thing that registries keep. */
  artifact: boolean;
}

const anyOf = (words: string) => `(?:${words.replaceAll(' ', '|')})`;

// The patterns read a name as lower-case words between single spaces.
const ENDINGS: [RegExp, Role][] = [
  [/\b(?:(?:image|container|docker|default|system) )*(?:registry(?: url| host| server)?|hub)$/, 'registry'],
  [/\bimage prefix$/, 'registry'],
  [/\b(?:image |container )?(?:repository|repo)(?: url| uri)?$/, 'repository'],
  [/\b(?:(?:default )?image |container |new )?(?:tag|version)$/, 'tag'],
  [/\b(?:image )?(?:digest|sha|sha256)$/, 'digest'],
  [
    /^new name$|\b(?:container |docker )?image(?: name| ref| reference| url| uri| path|(?: pull)? spec| override)?$/,
    'image',
  ],
  [/\bname$/, 'name'],
];

const AFTER_IMAGE = anyOf(
  'pull(?!.spec) policy namespace secrets? credentials? types? formats? family project id size dir directory gc suffix class arch ' +
    'architecture platform os selector labels? annotations? key field filter stream features data',
);
const LAST_WORD = anyOf(
  'host port addr address endpoint (?<!image.)(?:url|uri|path) cdn bucket topic queue model policy secrets? dir enabled timeout interval',
);
const ABOUT_IMAGES = new RegExp(`\\bimage ${AFTER_IMAGE}\\b| ${LAST_WORD}$`);

const PUSHED = anyOf('destination dest output push');
const MATCHED = anyOf(
  'exempt(?:ed)? allow(?:ed|list)? whitelist excluded? ignored? den(?:y|ied|ylist) blacklist blocked trusted',
);
const NOT_PULLED = new RegExp(
  `\\b${PUSHED}(?: image| repo| registry| tag|$)|\\b${MATCHED}(?: image|$)|\\b(?:patterns?|regexp?|examples?)$|last triggered`,
);
/** `allowedBaseImages` lists what is matched, but `trustedCaImage` is a program. */
const MATCH_LIST = new RegExp(`^${MATCHED}\\b.*(?:s|list)$`);
const WHEREABOUTS = anyOf(
  'oci registry repository repo url uri ref reference name path source from to id version bundle',
);
/** `modelRef` is a model, but `modelServer` is a program. */
const ARTIFACT = new RegExp(
  `\\b${anyOf('charts? artifacts? modules? models? cache policy policies rules tags')}(?: ${WHEREABOUTS}| \\d+)*$`,
);
const RELATED = /^related image /;

/** An annotation's prefix, as in `sidecar.istio.io/proxyImage`, names its owner and is left out. */
const phraseOf = (key: string): string =>
  key
    .slice(key.lastIndexOf('/') + 1)
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])/g, '$1$3 $2$4')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, ' ')
    .trim();

function interpret(key: string): Meaning {
  const written = phraseOf(key);
  const phrase = written
    .replace(/\bimg\b|images?\b/g, ' image')
    .replaceAll('  ', ' ')
    .trim();
  const saysImage = /\bimage\b/.test(phrase) && !ABOUT_IMAGES.test(phrase);
  const [ending, ended] = ENDINGS.find(({ 0: pattern }) => pattern.test(phrase)) ?? [];
  // `RELATED_IMAGE_REGISTRY` is the image of a registry.
  const related = RELATED.test(phrase) && ended !== 'name' && ended !== 'tag';
  return {
    role: related ? 'image' : (ended ?? (saysImage ? 'image' : undefined)),
    stem: ending && !related ? phrase.replace(ending, '').trim() : phrase,
    saysImage: saysImage || related,
    oneImage: related || /image(?: name| ref| reference| pull spec)?$/.test(written),
    notPulled: !related && (NOT_PULLED.test(phrase) || MATCH_LIST.test(written)),
    artifact: ARTIFACT.test(phrase),
  };
}

const MAX_KEY = 200;
const meanings = new Map<string, Meaning>();

export function meaningOf(key: string): Meaning {
  const known = meanings.get(key);
  if (known) return known;
  // A string that was cut from a file would keep the whole file in memory. Joining it to another copies it.
  const copy = ` ${key}`.slice(1);
  const meaning = interpret(copy.slice(-MAX_KEY));
  meanings.set(copy, meaning);
  return meaning;
}
