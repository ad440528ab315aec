import { stringify } from 'yaml';
import { MIRROR_POLICY } from '../support/fixtures.js';
import { makeRepo } from '../support/repo.js';

export const DIGEST = `sha256:${'ab'.repeat(32)}`;

export const manifest = (apiVersion, kind, name, spec) =>
  stringify({ apiVersion, kind, metadata: { name }, spec }, { lineWidth: 0 });

/** A repository that allows only the mirror, unless `files` brings its own policy. */
export const mirroredRepo = (files) => makeRepo({ ...MIRROR_POLICY, ...files });

/** Checks `files`. `found` lists each finding of a rule as its severity and the text of its line. */
export async function check(files, args = []) {
  const repo = mirroredRepo(files);
  const result = await repo.check(args);
  const ofRule = (rule) => result.report.findings.filter((finding) => finding.rule === rule);
  const lineOf = ({ file, line }) => repo.read(file).split('\n')[line - 1].trim();
  return {
    ...result,
    repo,
    found: (rule) => ofRule(rule).map((finding) => `${finding.severity} ${lineOf(finding)}`),
    said: (rule) =>
      ofRule(rule)
        .map(({ message }) => message)
        .join('\n'),
    imageOf: (container) => result.report.images.find((image) => image.container === container)?.image,
  };
}
