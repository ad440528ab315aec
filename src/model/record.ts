import type { RuleName, Severity } from '../policy/rule-names.ts';
import type { Edit, Locator, Path, Related, Spot } from './place.ts';
import type { Claimed, ResourceId } from './resource.ts';
import type { Target } from './target.ts';

/** Text that is part of an image's name, and the scalar of the resource that holds it. */
export interface ImagePart {
  text: string;
  /** Leads to a scalar of the resource itself, never into YAML embedded in it. */
  path: Path;
  /** Where `text` starts in that scalar. */
  offset: number;
}

export interface FoundImage {
  image: string;
  /** In the order of the name. One part, unless the name is assembled from several fields. */
  parts: ImagePart[];
  /** For people: `spec.containers[0].image`. */
  field: string;
  /** Tells the image from the resource's others when lines move: a container, variable, flag or key name. */
  container: string;
}

export interface Trace {
  spot: Spot;
  related: Related[];
}

export interface Remedy {
  /** One sentence that names the key or lines to change, or says that none reaches the image. */
  advice: string;
  /** Empty when the wanted name is not known or no edit gives it. */
  edits: Edit[];
}

/** One place from which the cluster pulls an image, before the override set is applied. */
export interface Slot {
  target: Target;
  resource: ResourceId;
  field: string;
  container: string;
  /** As rendered, or as bundled with an operator. */
  image: string;
  /** The name without the user's Helm values or Kustomize edits, where that differs and is known. */
  original?: string;
  /** The Helm values and Kustomize entries that probing saw in the name. */
  steps?: Step[];
  /** The Helm release or operator resource whose overrides should cover this slot. */
  group?: string;
  /** An operator's default that was taken from the table of another version. */
  assumed?: boolean;
  /** Supplied by an operator, and written nowhere. */
  bundled?: boolean;
  /** The tag as a person wrote it, when YAML turned it into another: `1.20`. */
  changedTag?: string;
  /** Where the character at `offset` of `image` is written. */
  trace(offset: number): Promise<Trace>;
  /** How to give this slot the name `wanted`, or another registry when no name is known. */
  remedy(wanted?: string): Promise<Remedy>;
}

/** An override as a person wrote it. */
export interface Entry {
  /** `policy`, `helm`, `kustomize`, `knative` and so on. */
  source: string;
  key: string;
  value: string;
  locate(): Promise<Spot>;
}

export interface Step {
  entry: Entry;
  /** The name that the entry gave, or would have given. */
  image: string;
  won: boolean;
}

export interface ResolvedImage {
  slot: Slot;
  /** What the cluster pulls. */
  image: string;
  /** The name before any override. */
  original: string;
  /** In the order applied, with the entries that lost. */
  steps: Step[];
  /** Nothing will fill in what looks like a placeholder, so the name is judged as it stands. */
  verbatim?: boolean;
  /** A sentence on what made the name invalid, if it is and its own text does not show that. */
  blame?: string;
  /** Where the character at `offset` of `image` is written: in the slot, or in the override that put it there. */
  trace(offset: number): Promise<Trace>;
  remedy(wanted?: string): Promise<Remedy>;
}

/** What became of one entry in one target. */
export interface Outcome {
  entry: Entry;
  target: Target;
  /** `misses`: it applies somewhere, but not to the image that it is named for. */
  state: 'live' | 'dormant' | 'shadowed' | 'dead' | 'misses';
  /** A whole sentence or two on why it has no effect, and what would. */
  why?: string;
  /** Shadowed, and it would have given another tag only. */
  onlyTag?: boolean;
  related?(): Promise<Related[]>;
  remedy?(): Promise<Remedy>;
}

export interface Detail extends Trace {
  remedy?: Remedy;
}

/** A finding before it has a severity, a status and a line. */
export interface Problem {
  rule: RuleName;
  message: string;
  target: Target;
  image?: string;
  /** With `container`, pairs the problem with the base's. */
  resource?: ResourceId;
  container?: string;
  /** Pairs a problem that is not about one workload: an override's key and value, a reference. */
  subject?: string;
  /** A ceiling on the rule's severity. */
  atMost?: Severity;
  detail(): Promise<Detail>;
}

export const detailAt = (locate: Locator, path: Path) => async (): Promise<Detail> => ({
  spot: await locate(path),
  related: [],
});

/** What one rendered target deploys. */
export interface Deployed {
  target: Target;
  /** Images that the general finder saw. */
  slots: Slot[];
  /** Resources that a provider claims or shares, with Flux's variables already put in. */
  claimed: Claimed[];
  /** What probing found of the target's Helm values and Kustomize entries. */
  outcomes: Outcome[];
}

/** The record that rules, `explain` and `fix` read. */
export interface Resolution {
  images: ResolvedImage[];
  outcomes: Outcome[];
  /** What providers found wrong with their resources. */
  problems: Problem[];
  /** What the report must say was assumed or not seen. */
  notes: string[];
}
