import * as v from 'valibot';
import { isMapping } from '../model/resource.ts';
import { operatorSchema } from './operator-schema.ts';
import { RULE_NAMES, type RuleName, SEVERITIES } from './rule-names.ts';

const described = <S extends v.GenericSchema>(schema: S, description: string) =>
  v.pipe(schema, v.description(description));
const list = <S extends v.GenericSchema>(item: S, description: string) =>
  v.optional(described(v.array(item), description), []);

/** A union that checks a mapping against the one form that its keys name, so that errors speak of that form alone. */
const oneOf = <Forms extends Record<string, v.GenericSchema>>(forms: Forms) =>
  v.lazy((input) => {
    const keys = Object.keys(forms);
    const named = keys.find((key) => isMapping(input) && key in input);
    const options = Object.values(forms) as Forms[keyof Forms][];
    return named ? (forms[named] as Forms[keyof Forms]) : v.union(options, `it needs one of ${keys.join(', ')}`);
  });

const text = v.pipe(v.string(), v.nonEmpty('it must not be empty'));
export const prefixSchema = v.pipe(
  text,
  v.regex(
    /^(?![^/]*:\/\/)[!-~]+(?<![,;])$/,
    'write a host, or a host and a path, in ASCII and without a scheme or spaces',
  ),
);
const rewrite = v.strictObject({ from: prefixSchema, to: prefixSchema });
const date = v.pipe(v.string(), v.isoDate('write the date as YYYY-MM-DD'));

const mirrorFile = v.strictObject({
  file: described(text, "A containerd hosts.toml, a folder of them, or k3s's or RKE2's registries.yaml"),
});

const chartTarget = v.strictObject({
  chart: described(text, "A chart's folder, or its name in `repo`"),
  repo: v.optional(text),
  version: v.optional(text),
  values: v.optional(v.array(text)),
  set: v.optional(v.record(v.string(), v.union([v.string(), v.number(), v.boolean()]))),
  release: v.optional(text),
  namespace: v.optional(text),
  kubeVersion: v.optional(text),
  apiVersions: v.optional(v.array(text)),
});

const target = oneOf({
  chart: chartTarget,
  kustomize: v.strictObject({
    kustomize: described(text, "A kustomization's folder"),
    unrestricted: v.optional(described(v.boolean(), 'Builds as --load-restrictor LoadRestrictionsNone does')),
  }),
  manifests: v.strictObject({ manifests: described(text, 'A file, folder or glob') }),
  helmfile: v.strictObject({ helmfile: described(text, 'A helmfile'), environment: v.optional(text) }),
});

const allow = v.optional(described(v.array(prefixSchema), 'Hosts, or hosts and paths, that images may come from'));
const deny = described(v.array(prefixSchema), 'Prefixes that are refused even when allowed');
const overrides = list(
  oneOf({ from: rewrite, file: mirrorFile }),
  'Rewrites that the cluster makes; the longest `from` wins',
);
const targets = list(target, 'What is deployed, besides what discovery finds');
const variables = v.optional(
  described(v.record(v.string(), v.string()), 'What the pipeline puts in for ${NAME}, $NAME and $(NAME)'),
  {},
);

const exception = v.pipe(
  v.strictObject({
    image: v.optional(text),
    rule: v.optional(v.picklist(RULE_NAMES)),
    path: v.optional(text),
    reason: text,
    until: v.optional(date),
  }),
  v.check(({ image, rule, path }) => Boolean(image ?? rule ?? path), 'it needs at least one of image, rule and path'),
);

const level = v.optional(v.picklist([...SEVERITIES, 'off']));
const levels = Object.fromEntries(RULE_NAMES.map((name) => [name, level])) as Record<RuleName, typeof level>;

const imageField = v.strictObject({
  kind: text,
  path: described(text, 'A dotted path; `*` stands for any key, and lists are searched item by item'),
  image: v.optional(described(v.boolean(), 'false if the field is not an image'), true),
});

export const policySchema = v.strictObject({
  allow,
  deny: v.optional(deny, []),
  overrides,
  targets,
  variants: v.optional(
    described(
      v.record(v.string(), v.strictObject({ allow, deny: v.optional(deny), overrides, targets, variables })),
      'Editions or clusters with their own targets and lists',
    ),
    {},
  ),
  variables,
  exclude: list(text, 'Globs of paths that discovery leaves out'),
  exceptions: list(exception, 'Findings that are waived, each with a reason'),
  rules: v.optional(described(v.strictObject(levels), 'The severity of each rule'), {}),
  imageFields: list(imageField, "Teaches, or unteaches, a custom resource's image field"),
  operators: list(operatorSchema, 'Operators whose images no manifest shows'),
  sources: list(
    v.strictObject({ from: text, to: text }),
    'Redirects a chart repository, Kustomize base or git URL to a mirror or a folder',
  ),
  mirrors: list(rewrite, 'Where upstream images are kept in your mirror, for fixes and mirror lists'),
});

export type PolicyFile = v.InferOutput<typeof policySchema>;
export type PolicyTarget = v.InferOutput<typeof target>;
export type Exception = v.InferOutput<typeof exception>;
export type ImageField = v.InferOutput<typeof imageField>;
export type Rewrite = v.InferOutput<typeof rewrite>;
