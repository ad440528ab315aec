import { listAt, type Mapping } from '../../model/resource.ts';
import { editActions } from '../../render/helm/template-text.ts';
import { templateFiles } from '../../render/helm/tool.ts';
import { remember, unique } from '../../system/collections.ts';
import { hashOf } from '../../system/hash.ts';
import { parseValue } from '../../yaml/parse.ts';

export interface Job {
  text: string;
  parameters: Mapping;
}

/** Argo CD's own addition to Sprig. */
const NORMALIZE = `{{ define "normalize" }}{{ regexReplaceAll "[^-a-z0-9.]" (lower .) "-" | trunc 253 | trimAll "-." }}{{ end }}`;
/** Argo CD and the Flux Operator both add it. This one knows ASCII only, and takes no options. */
const SLUG = `{{ define "slugify" }}{{ regexReplaceAll "[^_a-z0-9]+" (lower .) "-" | trunc 63 | trimAll "-_" }}{{ end }}`;
const OUTPUT = `texts:{{ range .Files.Get "jobs.json" | fromJsonArray }}\n  - {{ include .name .parameters | b64enc | quote }}{{ end }}`;

const memory = new Map<string, Promise<string[]>>();

/** `include "NAME"` can stand wherever the function can: before its argument, or in a pipeline. */
const forHelm = (text: string): string =>
  editActions(text, (action) => action.replace(/(?<=[\s({|])(?:normalize|slugify)(?=[\s)}|])/g, 'include "$&"'));

async function evaluate(jobs: Job[]): Promise<string[]> {
  const names = new Map(unique(jobs.map(({ text }) => text)).map((text, index) => [text, `field${index}`]));
  const definitions = [...names].map(([text, name]) => `{{ define "${name}" }}${forHelm(text)}{{ end }}`);
  const files = new Map([
    ['Chart.yaml', 'apiVersion: v2\nname: applicationset\nversion: 1.0.0\n'],
    ['jobs.json', JSON.stringify(jobs.map(({ text, parameters }) => ({ name: names.get(text), parameters })))],
    ['templates/_fields.tpl', [NORMALIZE, SLUG, ...definitions].join('\n')],
    ['templates/texts.yaml', OUTPUT],
  ]);
  const texts = listAt(parseValue(await templateFiles(files)), 'texts');
  return texts.map((text) => Buffer.from(String(text), 'base64').toString());
}

/** Evaluates Go templates in one run of Helm, which has the same engine and the same Sprig functions as Argo CD. */
export const evaluateAll = (jobs: Job[]): Promise<string[]> => remember(memory, hashOf(jobs), () => evaluate(jobs));
