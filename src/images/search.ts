import type { Resource } from '../model/resource.ts';
import { accepted } from './accept.ts';
import type { Pieces } from './assemble.ts';
import { containerImage, isPodContainer, volumeImage } from './containers.ts';
import { embeddedIn } from './embedded.ts';
import { type Candidate, candidateOf, isContainerImage } from './evidence.ts';
import { Scope } from './scope.ts';
import { entriesOf, isWord, ITEM_KEYS, itemsOf, namedValue, type Setting } from './settings.ts';
import { child, children, isText, keyOf, type Site, type Text, textAt } from './site.ts';
import { blocksOf, rowsOf } from './statements.ts';
import { isSwitchedOff, skipsBelow, skipsSetting } from './unpulled.ts';

export interface Sighting {
  pieces: Pieces;
  /** The field that the name is built around. */
  site: Site;
  /** The name of the container, variable, flag or key. */
  label: string;
}

/** Unless its own name speaks of images, a longer text without any of this names none that could be told apart. */
const WORTH_READING = /(?:image|img|repository)[\w.-]{0,60}(?:\\?["']?[ \t]*[:=>]| +["']?[\w.-]+[/:])|\/[\w.-]+[:@]\w/i;

/** Besides its image, the fields of a pod's container that say how it runs, and can name no other. */
const CONTAINER_SETTINGS = new Set(
  'image ports resources securityContext volumeMounts envFrom livenessProbe readinessProbe startupProbe'.split(' '),
);

/** Most settings are ruled out here, which keeps the search quick. */
function mayNameImage({ text: { value }, meaning: { role } }: Setting, scope: Scope): boolean {
  if (role === 'image' || role === 'repository' || scope.ofImages) return value !== '';
  if (role === 'name' && scope.hasPrefix) return true;
  return /[:=\s<]/.test(value);
}

/** A key such as `image` or `repository` says nothing of its own, so the component goes by what holds it. */
function labelOf({ name, meaning }: Setting, { site }: Scope): string {
  if (meaning.stem !== '' || Array.isArray(site.value) || isText(site)) return name;
  const component = site.key === 'image' && site.parent ? site.parent : site;
  return (typeof component.key === 'number' && textAt(component, 'name')) || keyOf(component) || name;
}

/** Walks one resource, and gathers what it takes for images. */
export class Search {
  readonly sightings: Sighting[] = [];

  constructor(private readonly resource: Resource) {}

  visit(site: Site): void {
    // A Secret can also stand inside a template, a policy or a string.
    if (textAt(site, 'kind') === 'Secret') return;
    let below = children(site);
    const volume = volumeImage(site);
    if (volume) {
      this.declare(volume, textAt(site.parent as Site, 'name') ?? 'volume');
    } else if (Array.isArray(site.value)) {
      this.read(new Scope(site, itemsOf(site, below)));
    } else if (isPodContainer(site, this.resource)) {
      this.declare(containerImage(site, this.resource), textAt(site, 'name') ?? keyOf(site), child(site, 'image'));
      below = below.filter(({ key }) => !CONTAINER_SETTINGS.has(String(key)));
    } else if (!isSwitchedOff(site)) {
      this.readMapping(site, below);
    }
    for (const next of below) {
      if (typeof next.value === 'object' && next.value !== null && !skipsBelow(next, this.resource)) this.visit(next);
    }
  }

  /** Takes a string, or the value of a `{ name, value }` item, for an image, and a mapping for an image's parts. */
  teach(site: Site): void {
    const { name = keyOf(site), text = site } = namedValue(site) ?? {};
    if (!isText(text)) this.read(new Scope(site, entriesOf(children(site)), true));
    else if (text.value !== '') this.declare(text, name);
  }

  private readMapping(site: Site, entries: Site[]): void {
    // The list that holds a `{ name, value }` item has read it under that name.
    const isItem = typeof site.key === 'number' && namedValue(site) !== undefined;
    const settings = entriesOf(isItem ? entries.filter(({ key }) => !ITEM_KEYS.has(String(key))) : entries);
    if (settings.length === 0) return;
    this.read(new Scope(site, settings, textAt(site, 'kind') === 'DockerImage' || undefined));
  }

  private read(scope: Scope): void {
    for (const setting of scope.settings) {
      const { text, meaning } = setting;
      if (!mayNameImage(setting, scope) || skipsSetting(setting, scope.site)) continue;
      if (isWord(setting) || isContainerImage(setting, scope)) {
        this.consider(candidateOf(setting, scope), text, labelOf(setting, scope));
      } else if (meaning.role === 'image' || WORTH_READING.test(text.value)) {
        this.readText(setting);
      }
    }
  }

  /** Reads a string of several words as a document, as a table of images, or else statement by statement. */
  private readText({ name, meaning, text }: Setting): void {
    const documents = embeddedIn(text);
    const rows = !documents && meaning.role === 'image' ? rowsOf(text) : undefined;
    for (const root of documents ?? []) this.visit(root);
    for (const row of rows ?? []) {
      this.consider({ pieces: [row], evidence: 'hinted' }, row, row.key ? `${name}[${row.key}]` : name);
    }
    if (documents ?? rows) return;
    for (const block of blocksOf(text, name)) {
      this.read(new Scope(text, block.filter(isWord), false));
    }
  }

  private declare(text: Text | undefined, label: string, site?: Site): void {
    if (text) this.consider({ pieces: [text], evidence: 'declared' }, site ?? text, label);
  }

  private consider(candidate: Candidate | undefined, site: Site, label: string): void {
    const pieces = candidate && accepted(candidate, site, this.resource);
    if (pieces) this.sightings.push({ pieces, site, label });
  }
}
