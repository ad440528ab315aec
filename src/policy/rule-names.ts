export const SEVERITIES = ['error', 'warning', 'notice'] as const;
export type Severity = (typeof SEVERITIES)[number];

export const RULES = {
  'invalid-image': { severity: 'error', summary: 'The kubelet would refuse the name, or YAML changed the tag' },
  'unreplaced-registry': { severity: 'error', summary: 'The image comes from a registry that is not allowed' },
  'ineffective-override': { severity: 'error', summary: 'An image override has no effect' },
  'incomplete-override': { severity: 'error', summary: 'An override leaves a component behind' },
  'image-collision': { severity: 'error', summary: 'One override gives different programs the same image' },
  'unresolved-image': { severity: 'error', summary: 'A placeholder or missing value hides the registry' },
  'render-failed': { severity: 'error', summary: 'A target could not be rendered, so its images were not checked' },
  'missing-image': { severity: 'error', summary: 'The registry does not have the image' },
  'unverified-image': { severity: 'error', summary: 'The registry did not say whether it has the image' },
  'retired-registry': { severity: 'warning', summary: 'The registry is frozen or gone' },
  'mutable-tag': { severity: 'off', summary: 'The image has no tag, or the tag latest' },
  'missing-digest': { severity: 'off', summary: 'The image is not pinned by digest' },
} as const satisfies Record<string, { severity: Severity | 'off'; summary: string }>;

export type RuleName = keyof typeof RULES;
export const RULE_NAMES = Object.keys(RULES) as RuleName[];
