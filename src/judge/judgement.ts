import type { ExceptionState, Finding, ReportedImage, ReportedTarget } from '../model/report.ts';
import type { ResourceId } from '../model/resource.ts';

/** What pairs a finding with one of the base. */
export interface Identity extends Pick<Finding, 'rule' | 'severity' | 'image' | 'target'> {
  resource?: ResourceId;
  container?: string;
  subject?: string;
}

/** A finding in one target, before it is compared with the base. */
export interface Draft extends Identity, Omit<Finding, 'status' | 'targets' | 'resources' | 'fingerprint'> {
  /** New, whatever the base has. */
  alwaysNew?: boolean;
}

export interface JudgedTarget {
  key: string;
  target: ReportedTarget;
  drafts: Draft[];
  images: ReportedImage[];
  unseenKinds: string[];
}

export interface BaseTarget {
  key: string;
  /** Not the waived ones: a finding that loses its exception is new. */
  findings: Identity[];
  images: Pick<ReportedImage, 'image' | 'resource' | 'container'>[];
}

/** All that a verdict follows from, as plain data. Shards' judgements join into that of a whole run. */
export interface Judgement {
  base?: string;
  head: JudgedTarget[];
  before: BaseTarget[];
  /** Dead overrides of untouched targets, which the change may have left without a user. */
  strays: Draft[];
  untouched: number;
  /** Each exception that no finding here uses, or that ends soon. */
  exceptions: ExceptionState[];
  verified: boolean;
  notes: string[];
}
