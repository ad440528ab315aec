import { nearestVersion } from '../versions.ts';
import data from './table.json';

export type Variant = 'calico' | 'enterprise';

interface Edition {
  /** The version of Calico, which is the tag of its images and part of its ImageSet's name. */
  release: string;
  registry: string;
  /** An index into the table's lists of names. A FIPS build's name ends in `:fips`. */
  names: number;
  /** The images that do not have the edition's registry and tag. */
  unusual: Record<string, string | undefined>;
  /** Keys that an ImageSet may not hold although the operator knows the image. */
  refused: string[];
}

const table = data as { releases: Record<string, Record<Variant, Edition>>; names: string[][] };

export const VERSIONS = Object.keys(table.releases);

/** An image as the operator has it compiled in. */
export interface Compiled {
  /** What an ImageSet calls it. */
  key: string;
  image: string;
}

/** What one release of the operator knows. */
export class Release {
  readonly version: string;
  private readonly editions: Record<Variant, Edition>;

  /** Takes the nearest release that the table has. */
  constructor(wanted: string) {
    this.version = nearestVersion(VERSIONS, wanted);
    this.editions = table.releases[this.version] as Record<Variant, Edition>;
  }

  isAtLeast(minor: number): boolean {
    return Number(this.version.split('.')[1]) >= minor;
  }

  imageSetName(variant: Variant): string {
    return `${variant}-${this.editions[variant].release}`;
  }

  imageSetKeys(): string[] {
    return Object.values(this.editions).flatMap(({ names, refused }) =>
      (table.names[names] ?? []).filter((name) => !name.endsWith(':fips') && !refused.includes(name)),
    );
  }

  image(variant: Variant, component: string, fips = false): Compiled | undefined {
    const { release, registry, names, unusual } = this.editions[variant];
    const known = table.names[names] ?? [];
    const key = known.find((name) => componentOf(name) === component);
    if (key === undefined) return undefined;
    const [id, tag] = fips && known.includes(`${key}:fips`) ? [`${key}:fips`, `${release}-fips`] : [key, release];
    return { key, image: unusual[id] ?? `${registry}${key}:${tag}` };
  }
}

/** Up to v1.39, Enterprise puts `cnx-` before some names. */
export const componentOf = (key: string): string => key.slice(key.lastIndexOf('/') + 1).replace(/^cnx-/, '');
