import { parseName } from '../images/name.ts';
import { counted } from '../report/wording.ts';
import { compareText, groupBy, unique } from '../system/collections.ts';

const HEADER = `# Which images may be deployed. Delete the registries that should go through your mirror.
# A pull request fails only on what it adds, so the images that are there today do not block it.
`;

const FURTHER_KEYS = `
# Where upstream images are kept in your mirror. "imagegate fix" and "imagegate images --format mirror" use it.
# mirrors:
#   - { from: quay.io, to: mirror.example.com/quay }

# Rewrites that the cluster itself makes.
# overrides:
#   - { from: docker.io, to: mirror.example.com/hub }

# Charts that are installed with values of yours. What is named here is not also judged with its defaults.
# targets:
#   - { chart: charts/app, values: [envs/prod.yaml] }

# exclude: [examples/**]

# exceptions:
#   - { image: quay.io/acme/old, reason: mirror request pending, until: 2030-01-01 }
`;

/** A commented policy that allows the registries in use, the most used first. */
export function firstPolicy(images: string[]): string {
  const registries = unique(images)
    .map(parseName)
    .flatMap((name) => (name.valid && name.registry) || []);
  const lines = [...groupBy(registries, (registry) => registry)]
    .toSorted(([a, ofA], [b, ofB]) => ofB.length - ofA.length || compareText(a, b))
    .map(
      ([registry, uses]) =>
        `  - ${registry.startsWith('[') ? `'${registry}'` : registry} # ${counted(uses.length, 'image')}\n`,
    );
  const allow = lines.length > 0 ? `allow:\n${lines.join('')}` : '# allow:\n#   - mirror.example.com\n';
  return HEADER + allow + FURTHER_KEYS;
}
