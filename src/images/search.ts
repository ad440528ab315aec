import { isMapping, type Resource } from '../model/resource.ts';
import { assemble, isBase, type Pieces, Scope, spell } from './assemble.ts';
import { containerImage, isPodContainer } from './containers.ts';
import { embeddedIn } from './embedded.ts';
import { evidenceFor } from './evidence.ts';
import { meaningOf } from './keys.ts';
import { describesMachines, skipsKey } from './kinds.ts';
import { withDefaults } from './parameters.ts';
import { firstPlaceholder } from './placeholder.ts';
import { entriesOf, itemsOf, namedValue, rowsOf, type Setting, statementsOf, VALUE_KEYS } from './settings.ts';
import { type Evidence, looksLikeImage } from './shape.ts';
import { child, children, keyOf, type Site, slice, type Text, textAt } from './site.ts';

export interface Sighting {
  pieces: Pieces;
  /** The field that the name is built around. */
  site: Site;
  /** The name of the container, variable, flag or key. */
  label: string;
}

/** Text without any of this names no image that could be told from other text. */
const WORTH_READING = /image|img|repo|\w[:@][\w$]/i;
const ONE_WORD = /^(?:[^\s,;={[]|\{\{[^{}]*\}\}|(?<=\$)\{[^{}]*\}|(?<=<no) (?=value>)|=(?=[^()]*\)$))*\n?$/;

/** Walks one resource, and gathers what it takes for images. */
export class Search {
  readonly sightings: Sighting[] = [];
  private readonly skips: (key: string) => boolean;

  constructor(private readonly resource: Resource) {
    this.skips = skipsKey(resource.group);
  }

  visit(site: Site): void {
    if (Array.isArray(site.value)) this.read(new Scope(site, itemsOf(site)));
    else if (isMapping(site.value)) this.visitMapping(site);
    else return;
    for (const below of children(site)) {
      if (typeof below.value !== 'object' || below.value === null) continue;
      if (typeof below.key === 'string' && this.isSkipped(below.key, site)) continue;
      this.visit(below);
    }
  }

  /** Takes the node for an image whatever it looks like. */
  teach(site: Site): void {
    const text = namedValue(site)?.text ?? site;
    if (typeof text.value !== 'string') this.read(new Scope(site, entriesOf(site), true));
    else if (text.value !== '') this.consider([text as Text], 'declared', keyOf(site));
  }

  private isSkipped(key: string, parent: Site): boolean {
    const isResource = () => textAt(parent, 'kind') !== undefined;
    return this.skips(key) || meaningOf(key).notPulled || (key === 'status' && isResource());
  }

  private visitMapping(site: Site): void {
    if (isPodContainer(site, this.resource)) {
      const image = containerImage(child(site, 'image'), this.resource);
      if (image) this.consider([image], 'declared', textAt(site, 'name') ?? keyOf(site));
      return;
    }
    let settings = entriesOf(site).filter(({ name }) => !this.skips(name));
    // The list that holds a `{ name, value }` item has read it under that name.
    if (typeof site.key === 'number' && namedValue(site))
      settings = settings.filter(({ name }) => !['name', ...VALUE_KEYS].includes(name));
    if (site.key === 'annotations')
      settings = settings.filter(({ name, meaning }) => meaning.role && !name.includes('updater'));
    this.read(new Scope(site, settings, textAt(site, 'kind') === 'DockerImage'));
  }

  private read(scope: Scope): void {
    for (const setting of scope.settings) {
      const { text, meaning } = setting;
      if (text.value === '' || meaning.notPulled) continue;
      if (meaning.role === undefined && !scope.ofImages && !WORTH_READING.test(text.value)) continue;
      if (ONE_WORD.test(text.value)) this.readWord(setting, scope);
      else this.readText(setting);
    }
  }

  private readWord(setting: Setting, scope: Scope): void {
    const label = labelOf(setting, scope);
    const text = setting.text.value.startsWith('docker://') ? slice(setting.text, 'docker://'.length) : setting.text;
    if (text !== setting.text) return this.consider([text], 'hinted', label);
    if (isBase(setting, scope)) {
      const pieces = assemble(setting, scope);
      const evidence = evidenceFor(setting, pieces, scope);
      if (evidence) return this.consider(pieces, evidence, label, text);
    }
    if (!/[:@]/.test(text.value) || setting.meaning.artifact) return;
    const listed = scope.ofImages && setting.meaning.role === undefined;
    if (!(setting.meaning.role === 'name' && scope.get('image', '')))
      this.consider([text], listed ? 'hinted' : 'none', label);
  }

  /** Reads a string of several words as a document, as a table of images, or else statement by statement. */
  private readText({ name, meaning, text }: Setting): void {
    if (!WORTH_READING.test(text.value) && meaning.role !== 'image') return;
    const documents = embeddedIn(text);
    if (documents) return documents.forEach((root) => this.visit(root));
    const rows = meaning.role === 'image' ? rowsOf(text) : undefined;
    if (rows) return rows.forEach((row) => this.consider([row], 'hinted', row.key ? `${name}[${row.key}]` : name));
    for (const statement of statementsOf(text, name)) {
      const { role, notPulled, artifact, saysImage } = statement.meaning;
      const hinted = role === 'image' && saysImage && /[:@]|\..*\//.test(statement.text.value);
      if (!notPulled && (hinted || !artifact))
        this.consider([statement.text], hinted ? 'hinted' : 'none', statement.name);
    }
  }

  private consider(written: Pieces, evidence: Evidence, label: string, site = written[0] as Site): void {
    const pieces = withDefaults(written, this.resource);
    if (!pieces) return;
    const image = spell(pieces);
    // Istio's injector replaces `auto`.
    if (image === 'auto' || (evidence !== 'declared' && isFilledLater(image, site))) return;
    const weak = evidence !== 'declared' && !/[:@]/.test(image) && describesMachines(this.resource.group);
    if (looksLikeImage(image, weak ? 'none' : evidence)) this.sightings.push({ pieces, site, label });
  }
}

/** Outside a container's image, a leading template or variable is more likely the application's than a pipeline's. */
function isFilledLater(image: string, site: Site): boolean {
  const placeholder = firstPlaceholder(image);
  if (placeholder?.offset !== 0 || placeholder.text.startsWith('ko://')) return false;
  const whole = placeholder.text === image;
  const inDocument = site.host !== undefined && site.key !== undefined;
  if (placeholder.text.startsWith('{{')) return inDocument;
  return placeholder.text.startsWith('$(')
    ? whole || inDocument
    : inDocument && !(placeholder.text.startsWith('${') && image.includes('/'));
}

function labelOf({ name, meaning }: Setting, { site }: Scope): string {
  if (meaning.stem !== '' || Array.isArray(site.value)) return name;
  const owner =
    meaningOf(keyOf(site)).role === 'image' && typeof site.key === 'string' && site.parent ? site.parent : site;
  return (typeof owner.key === 'number' && textAt(owner, 'name')) || keyOf(owner) || name;
}
