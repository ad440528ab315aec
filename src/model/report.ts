import type { RuleName, Severity } from '../policy/rule-names.ts';
import type { Edit, Place, Related } from './place.ts';
import type { Spec } from './target.ts';

export type FailOn = 'error' | 'warning' | 'never';

/** Whole lines of a file, and the text that takes their place. */
export interface LineChange {
  file: string;
  startLine: number;
  endLine: number;
  text: string;
}

export interface Fix {
  description: string;
  /** Empty when the key is known but the value is not. */
  edits: Edit[];
  /** The same edits as text, one change a file. */
  changes: LineChange[];
}

export interface Finding extends Place {
  rule: RuleName;
  severity: Severity;
  status: 'new' | 'existing' | 'waived';
  message: string;
  image?: string;
  /** The first of `targets`. */
  target: string;
  targets: string[];
  /** The workloads that have the fault, as `Kind/namespace/name`. */
  resources: string[];
  related: Related[];
  fix?: Fix;
  /** The changed line that brought a new finding, when its own line is not part of the change. */
  cause?: Place;
  /** The reason of the exception that waives it. */
  waivedBecause?: string;
  /** Unique in a report, and unchanged when lines move. */
  fingerprint: string;
}

export interface ReportedImage {
  image: string;
  original: string;
  overrides: { source: string; key: string; value: string }[];
  target: string;
  variant?: string;
  cluster?: string;
  resource: string;
  field: string;
  container: string;
  assumed?: boolean;
  /** Where the image belongs in the mirror, when it is not there yet and the layout is known. */
  destination?: string;
  /** From `images --verify`: the mirror is not known to have it. */
  missing?: boolean;
}

export interface ReportedTarget {
  name: string;
  kind: Spec['kind'];
  rendered: boolean;
  variant?: string;
  /** The root whose GitOps objects lead to it. */
  cluster?: string;
  /** The versions that remote charts resolved to. */
  charts?: { name: string; version: string }[];
}

/** An image that the change adds (`to` only), removes (`from` only) or replaces. */
export interface ImageChange {
  from?: string;
  to?: string;
  resources: string[];
}

export interface ExceptionState extends Place {
  state: 'expired' | 'expiring' | 'unused';
  /** The exception's image, rule and path. */
  covers: string;
  reason: string;
  until?: string;
}

export interface Report {
  version: 1;
  passed: boolean;
  failOn: FailOn;
  /** The commit compared with; absent in a full check. */
  base?: string;
  /** Worst first: those that gate, then by status, severity and place. */
  findings: Finding[];
  images: ReportedImage[];
  /** The targets that were judged. */
  targets: ReportedTarget[];
  /** How many more the change does not touch. */
  untouched: number;
  imageChanges: ImageChange[];
  /** Exceptions that need attention. Only a full check can tell the unused ones. */
  exceptions: ExceptionState[];
  /** Custom kinds in which no image was found. */
  unseenKinds: string[];
  /** Whether registries were asked if the images exist. */
  verified: boolean;
  /** What was assumed or held back, such as a loosened policy. */
  notes: string[];
  /** One shard's part, for `merge`. `run` is equal for the shards of one check. */
  shard?: { index: number; count: number; run: string; judgement: unknown };
}

export const gates = (finding: Pick<Finding, 'status' | 'severity'>, failOn: FailOn): boolean =>
  finding.status === 'new' &&
  failOn !== 'never' &&
  (finding.severity === 'error' || (failOn === 'warning' && finding.severity === 'warning'));
