import type { Field } from '../../gitops/field.ts';
import { isMapping, type Mapping, stringAt } from '../../model/resource.ts';
import { dirOf } from '../../repo/paths.ts';
import { documentsIn, PART_BREAK, placedRelease, type StateFile } from './documents.ts';
import { Held, inertRelease, pick } from './inert.ts';
import { isTemplate, mayBeMissing, type Stage } from './stage.ts';
import { build, STATE } from './tool.ts';
import { vettedData } from './vet.ts';

/** One YAML document of a state, made safe. `values` is all that bears on `.Values`. */
interface Document {
  values: Mapping;
  rest: Mapping;
  bases: Part[][];
}

type Part = Document[];

const SETTINGS = ['namespace', 'commonLabels', 'kubeVersion', 'apiVersions', 'defaultInherit'];
const SCOPE = '"Values" .Values "StateValues" .Values "Environment" .Environment "Namespace" .Namespace';

const literal = (text: string): string => `(b64dec "${Buffer.from(text).toString('base64')}")`;

/** A part whose only release carries the filled-in template as its description. */
function probePart(template: string, release: Mapping | undefined): string {
  const data = release && `(dict ${SCOPE} "KubeContext" "" "Release" (fromJson ${literal(JSON.stringify(release))}))`;
  const filled = `{{ tpl ${literal(template)} ${data ?? '.'} | b64enc }}`;
  return `releases: [{name: probe, chart: none/none, installed: false, description: "${filled}"}]`;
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

  /** Fills in a values template. `release` is what it knows as `.Release`. */
  fillFile(file: string, release: Mapping): Promise<string> {
    return this.fill(file, this.stage.readTemplate(file), this.parts, release);
  }

  /** Fills in a vetted template of `file`, as a part that follows `earlier` would be. */
  private async fill(file: string, template: string, earlier: Part[], release?: Mapping): Promise<string> {
    // Nothing in the earlier parts may be taken for a template.
    const before = this.textOf(earlier, false).replaceAll('{{', '{\\u007b');
    const built = await this.run(file, `${STATE}.gotmpl`, before + PART_BREAK + probePart(template, release), []);
    return Buffer.from(stringAt(built, 'releases', 0, 'description') ?? '', 'base64').toString();
  }

  private run(file: string, name: string, text: string, flags: string[]): Promise<Mapping> {
    const overrides = this.overrides.map((values) => `--state-values-file=${values}`);
    const files = new Map([...this.stage.files, [name, text]]);
    return build(file, name, files, [`--environment=${this.environment}`, ...overrides, ...flags]);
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

  private async partsOf(file: string, earlier: Part[]): Promise<Part[]> {
    const { tree } = this.stage;
    // The paths in a base start at the state's folder too.
    const safe = isTemplate(file) ? this.stage.readTemplate(file, dirOf(this.stage.file)) : tree.text(file);
    const written = safe.replaceAll('\r\n', '\n');
    const source = { tree, file, template: isTemplate(file) && written.includes('{{') ? tree.text(file) : undefined };
    const texts: string[] = [];
    const parts: Part[] = [];

    for (const text of written.split(PART_BREAK)) {
      const known = [...earlier, ...parts];
      texts.push(source.template && text.includes('{{') ? await this.fill(file, text, known) : text);
      const part: Part = [];
      for (const document of documentsIn(texts, source)) {
        const bases = await this.basesOf(document.get('bases'), file, known);
        part.push({ bases, values: this.valuesOf(document), rest: this.restOf(document, source) });
        this.documents.push(document);
      }
      parts.push(part);
    }
    return parts;
  }

  private async basesOf(list: Field, file: string, earlier: Part[]): Promise<Part[][]> {
    const files = list.list().flatMap((entry) => this.stage.resolve(entry));
    if (files.length > 0 && file !== this.stage.file) throw list.fault('cannot be used in a base');
    if (files.includes(file)) throw list.fault('names the file itself');
    const bases: Part[][] = [];
    for (const base of files) bases.push(await this.partsOf(base, earlier));
    return bases;
  }

  private valuesOf(document: Field): Mapping {
    const environment = document.get('environments', this.environment);
    const optional = mayBeMissing(environment, document);
    const values = [
      ...this.stage.addValues(environment.get('values'), optional),
      ...this.stage.addSecrets(environment.get('secrets'), optional),
    ];
    return {
      values: this.stage.addValues(document.get('values')),
      ...(environment.isSet && {
        environments: { [this.environment]: { ...pick(environment, ['mergeStrategy']), values } },
      }),
    };
  }

  private restOf(document: Field, source: StateFile): Mapping {
    const vet = (data: Mapping) => vettedData(data, source.file, this.stage.variables);
    const inert = (release: Field) => vet(inertRelease(release, this.held));
    const templates = document.get('templates').entries();
    const releases = document.get('releases').list((release) => placedRelease(release, source));
    return {
      ...vet(pick(document, SETTINGS)),
      templates: Object.fromEntries(
        templates.flatMap(([name, item]) => (isMapping(item.value) ? [[name, inert(item)]] : [])),
      ),
      releases: releases.map((release) => ({ ...inert(release), description: this.held.mark(release) })),
    };
  }
}
