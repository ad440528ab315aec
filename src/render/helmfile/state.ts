import { Field } from '../../gitops/field.ts';
import { isMapping, listAt, type Mapping } from '../../model/resource.ts';
import { fileLocator, spotIn } from '../../yaml/locate.ts';
import { parseDocuments, readingFile } from '../../yaml/parse.ts';
import { Held, inertRelease, pick } from './inert.ts';
import { templateLocator } from './locate.ts';
import { isTemplate, type Stage } from './stage.ts';
import { build, STATE } from './tool.ts';
import { vettedData } from './vet.ts';

/** One YAML document of a state, made safe. `values` is all that bears on `.Values`. */
interface Document {
  values: Mapping;
  rest: Mapping;
  bases: Part[][];
}

/** Helmfile fills in and merges a state part by part. A `---` that a template prints does not start a part. */
type Part = Document[];

export interface Snippet {
  text: string;
  /** `.Release`, for a values file. */
  release?: Mapping;
}

const PART_BREAK = '\n---\n';
const SETTINGS = ['namespace', 'commonLabels', 'kubeVersion', 'apiVersions', 'defaultInherit'];
const IDLE = { name: 'probe', chart: 'none/none', installed: false };

const encoded = (text: string): string => `(b64dec "${Buffer.from(text).toString('base64')}")`;

export const mayBeMissing = (...holders: Field[]): boolean =>
  (holders.map((holder) => holder.get('missingFileHandler').text()).find(Boolean) ?? 'Error') !== 'Error';

/** Helmfile reads `version: 1.10` and `value: 1.10` as the text that is written. */
function withWrittenText(document: Mapping, text: string, index: number): Mapping {
  const visit = (node: unknown, path: (string | number)[]): unknown => {
    const isText = typeof node === 'number' && ['version', 'value', 'kubeVersion'].includes(String(path.at(-1)));
    if (isText && !path.includes('values')) return spotIn('', text, index, path).written ?? String(node);
    if (Array.isArray(node)) return node.map((item: unknown, at) => visit(item, [...path, at]));
    return isMapping(node)
      ? Object.fromEntries(Object.entries(node).map(([key, item]) => [key, visit(item, [...path, key])]))
      : node;
  };
  return visit(document, []) as Mapping;
}

/**
 * A state file as Helmfile may safely be given it. A template can print a hook or any path, so each part is filled in
 * as text first, and only the harmless settings of the result are passed on.
 */
export class State {
  readonly held = new Held();
  /** Every document as written, with those of the bases. */
  readonly documents: Field[] = [];
  private parts: Part[] = [];

  constructor(
    readonly stage: Stage,
    readonly environment: string,
    /** The files in `stage` that hold what a parent helmfile passes down. */
    private readonly overrides: string[],
  ) {}

  async load(): Promise<void> {
    this.parts = await this.partsOf(this.stage.file, []);
  }

  /** The state with its bases merged, and its releases inherited and filled in. */
  build(selectors: string[]): Promise<Mapping> {
    const flags = selectors.map((selector) => `--selector=${selector}`);
    return this.run(this.stage.file, STATE, this.textOf(this.parts, true), flags);
  }

  /** Fills in vetted templates, as a part that follows `earlier` would be. `file` is for messages. */
  async fill(file: string, snippets: Snippet[], earlier = this.parts): Promise<string[]> {
    const scope = '"Values" .Values "StateValues" .Values "Environment" .Environment "Namespace" .Namespace';
    const calls = snippets.map(({ text, release }) => {
      const data = release
        ? `(dict ${scope} "KubeContext" "" "Release" (fromJson ${encoded(JSON.stringify(release))}))`
        : '.';
      return `"{{ tpl ${encoded(text)} ${data} | b64enc }}"`;
    });
    const probe = JSON.stringify({ releases: [{ ...IDLE, adopt: [] }] }).replace('[]', () => `[${calls.join()}]`);
    // No name in the earlier parts may be taken for a template.
    const before = this.textOf(earlier, false).replaceAll('{{', '{\\u007b');
    const built = await this.run(file, `${STATE}.gotmpl`, before + PART_BREAK + probe, []);
    return listAt(built, 'releases', 0, 'adopt').map((text) => Buffer.from(String(text), 'base64').toString());
  }

  private run(file: string, name: string, text: string, flags: string[]): Promise<Mapping> {
    const args = [
      `--environment=${this.environment}`,
      ...this.overrides.map((values) => `--state-values-file=${values}`),
    ];
    return build(file, name, new Map([...this.stage.files, [name, text]]), [...args, ...flags]);
  }

  private textOf(parts: Part[], whole: boolean): string {
    const documentText = ({ values, rest, bases }: Document) => {
      const staged = bases.map((base) => this.stage.add(this.textOf(base, whole)));
      return JSON.stringify({ ...values, ...(whole && rest), bases: staged });
    };
    // In block style, because Helmfile looks for a key at the start of a line.
    const defined = `environments: ${JSON.stringify({ [this.environment]: {} })}`;
    return [defined, ...parts.map((part) => part.map(documentText).join('\n--- \n') || '{}')].join(PART_BREAK);
  }

  private async partsOf(file: string, earlier: Part[], isBase = false): Promise<Part[]> {
    const { stage } = this;
    const written = (isTemplate(file) ? stage.readTemplate(file) : stage.tree.text(file)).replaceAll('\r\n', '\n');
    const parts: Part[] = [];
    let before = '';

    for (const source of written.split(PART_BREAK)) {
      const known = [...earlier, ...parts];
      const [text = source] =
        isTemplate(file) && source.includes('{{') ? await this.fill(file, [{ text: source }], known) : [];
      const skipped = before === '' ? 0 : parseDocuments(`${before}a`).length - 1;
      const part: Part = [];
      for (const [index, value] of readingFile(file, () => parseDocuments(before + text)).entries()) {
        if (index < skipped || !isMapping(value)) continue;
        const at = isTemplate(file) && written.includes('{{') ? undefined : fileLocator(stage.tree, file, index);
        const document = new Field(
          withWrittenText(value, before + text, index),
          at ?? templateLocator(file, written),
          file,
        );
        if (isBase && document.get('bases').isSet) throw document.get('bases').fault('cannot be used in a base');
        part.push(await this.safeDocument(document, file, known, at ? undefined : written));
      }
      parts.push(part);
      before += text + PART_BREAK;
    }
    return parts;
  }

  /** `template` is the file's text, if it had to be filled in. */
  private async safeDocument(document: Field, file: string, earlier: Part[], template?: string): Promise<Document> {
    const { stage, held } = this;
    const vet = (data: Mapping) => vettedData(data, file, stage.variables);
    const bases: Part[][] = [];
    for (const base of document
      .get('bases')
      .list()
      .flatMap((entry) => stage.resolve(entry))) {
      bases.push(await this.partsOf(base, earlier, true));
    }
    const inert = (written: Field) => {
      const anchor = `name: ${written.get('name').text()}`;
      const release = template ? written.holding(written.value, templateLocator(file, template, anchor)) : written;
      return { ...vet(inertRelease(release, held)), description: held.mark(release) };
    };
    const environment = document.get('environments', this.environment);
    const values = stage.addValues(environment.get('values'), mayBeMissing(environment, document));
    const templates = document
      .get('templates')
      .entries()
      .filter(([, { value }]) => isMapping(value));

    this.documents.push(document);
    return {
      bases,
      values: {
        values: stage.addValues(document.get('values')),
        environments: environment.isSet
          ? { [this.environment]: { ...pick(environment, ['mergeStrategy']), values } }
          : undefined,
      },
      rest: {
        ...vet(pick(document, SETTINGS)),
        templates: Object.fromEntries(templates.map(([name, item]) => [name, vet(inertRelease(item, held))])),
        releases: document.get('releases').list().map(inert),
      },
    };
  }
}
