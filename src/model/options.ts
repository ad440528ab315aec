import type { ResolvedImage } from './record.ts';
import type { FailOn } from './report.ts';

export interface CheckOptions {
  cwd: string;
  /** Narrows the check to the targets that read these paths. */
  paths?: string[];
  /** Rendered YAML to judge in place of the repository. */
  input?: Buffer;
  /** Judges what changed since the merge base with `ref`, or since `commit` itself. */
  base?: { ref: string } | { commit: string };
  /** Leaves out the files that git does not track. */
  tracked?: boolean;
  config?: string;
  allow?: string[];
  failOn?: FailOn;
  /** `approvedBy` says what lifted the base's policy, for the report. */
  policyFrom?: { side: 'base' } | { side: 'head'; approvedBy: string };
  offline?: boolean;
  verify?: boolean;
  /** Files to take as edited, though they are not yet written. */
  edited?: Map<string, Buffer>;
  /** Spares tracing and verifying: only the images that this picks, their targets and failures to render are judged. */
  focus?(images: ResolvedImage[]): ResolvedImage[];
  shard?: { index: number; count: number };
  onProgress?(done: number, total: number): void;
}

/** For commands that want no findings. */
export const IMAGES_ONLY: Pick<CheckOptions, 'focus'> = { focus: () => [] };
