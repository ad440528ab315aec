import { version } from '../../package.json';
import type { Place } from '../model/place.ts';
import type { Finding, LineChange, Report } from '../model/report.ts';
import { RULE_NAMES, RULES } from '../policy/rule-names.ts';
import { newLines } from './fix-lines.ts';
import { plainJson } from './plain.ts';
import { encodePath, messageWithFix, unseen } from './wording.ts';

const LEVELS = { error: 'error', warning: 'warning', notice: 'note', off: 'none' } as const;

/** SARIF reads brackets in a message as a link, and braces as a placeholder. */
const messageOf = (text: string) => ({ text: text.replace(/[[\]\\]/g, '\\$&').replace(/[{}]/g, '$&$&') });
const artifact = (file: string) => ({ uri: encodePath(file), uriBaseId: '%SRCROOT%' });

const locationOf = ({ file, line, column }: Place) => ({
  physicalLocation: { artifactLocation: artifact(file), region: { startLine: line, startColumn: column } },
});

const changeOf = (change: LineChange) => ({
  artifactLocation: artifact(change.file),
  replacements: [
    {
      deletedRegion: { startLine: change.startLine, startColumn: 1, endLine: change.endLine + 1, endColumn: 1 },
      insertedContent: { text: [...newLines(change), ''].join('\n') },
    },
  ],
});

function resultOf(finding: Finding, report: Report) {
  const { rule, fix, cause, image, targets, resources, status } = finding;
  const related = [...finding.related, ...(cause ? [{ ...cause, message: 'The change that brings it' }] : [])];
  return {
    ruleId: rule,
    ruleIndex: RULE_NAMES.indexOf(rule),
    level: LEVELS[finding.severity],
    message: messageOf(messageWithFix(finding)),
    locations: [locationOf(finding)],
    relatedLocations: related.map((place, id) => ({ id, ...locationOf(place), message: messageOf(place.message) })),
    // The only fingerprint that GitHub reads. Its own is a hash of the line, which several findings can share.
    partialFingerprints: { primaryLocationLineHash: finding.fingerprint },
    baselineState: report.base === undefined ? undefined : status === 'new' ? 'new' : 'unchanged',
    suppressions: status === 'waived' ? [{ kind: 'external', justification: finding.waivedBecause }] : [],
    fixes: fix?.changes.length
      ? [{ description: messageOf(fix.description), artifactChanges: fix.changes.map(changeOf) }]
      : undefined,
    properties: { image, targets, resources },
  };
}

export function formatSarif(report: Report): string {
  const rules = Object.entries(RULES).map(([id, { severity, summary }]) => ({
    id,
    shortDescription: { text: summary },
    defaultConfiguration: { level: LEVELS[severity], enabled: severity !== 'off' },
  }));
  const notes = [...report.notes, ...unseen(report)].map((note) => ({ level: 'note', message: messageOf(note) }));
  return plainJson({
    $schema: 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'imagegate', semanticVersion: version, rules } },
        invocations: [{ executionSuccessful: true, toolExecutionNotifications: notes }],
        columnKind: 'utf16CodeUnits',
        results: report.findings.map((finding) => resultOf(finding, report)),
      },
    ],
  });
}
