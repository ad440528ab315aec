export interface Placeholder {
  text: string;
  offset: number;
}

// Each form stops at the next opening of its own kind, which keeps the search linear.
const FORMS = [
  /\$?\{\{(?:[^{}]|\{[^{}]*\})*\}\}/, // Go templates, Jinja, GitHub Actions
  /\$\{(?:[^{}]|\{[^{}]*\})+\}/, // envsubst, Flux, Terraform
  /\$\((?:[^()]|\([^()]*\))+\)/, // Kubernetes variables, Kustomize, Azure Pipelines
  /\$[A-Za-z_]\w*/,
  /^ko:\/\/.*/,
  /^ENC\[.*/, // SOPS
  /<<(?=[^<>]*inputs)[^<>]+>>/, // the Flux Operator
  /<path:[^<>]+>/, // argocd-vault-plugin
];
const PLACEHOLDER = new RegExp(FORMS.map(({ source }) => source).join('|'), 'g');

/** The first text in `image` that a pipeline is meant to replace. */
export function firstPlaceholder(image: string): Placeholder | undefined {
  PLACEHOLDER.lastIndex = 0;
  const match = PLACEHOLDER.exec(image);
  return match ? { text: match[0], offset: match.index } : undefined;
}

/** Overwrites each placeholder with `filler`, so that offsets stay and its punctuation is not read as the name's. */
export const maskPlaceholders = (image: string, filler: string): string =>
  image.replace(PLACEHOLDER, (text) => filler.repeat(text.length));
