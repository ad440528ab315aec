import picocolors from 'picocolors';
import { normalize, splitName } from '../images/name.ts';
import type { Entry, Resolution, ResolvedImage, Step } from '../model/record.ts';
import type { Finding, Report } from '../model/report.ts';
import { showResource } from '../model/resource.ts';
import { repositoryOf } from '../overrides/names.ts';
import { groupBy } from '../system/collections.ts';
import { plainLine } from './plain.ts';
import { showPlace } from './wording.ts';

type Colors = ReturnType<typeof picocolors.createColors>;
type Paint = (text: string) => string;

const LABEL_WIDTH = 10;

/** A label with its text, and further lines below the text. */
const row = (label: string, paint: Paint, first: string, ...more: string[]): string[] => [
  `  ${paint(label.padEnd(LABEL_WIDTH))}${plainLine(first)}`,
  ...more.map((line) => `  ${' '.repeat(LABEL_WIDTH)}${plainLine(line)}`),
];

const namesOf = ({ image, original, slot, steps }: ResolvedImage): string[] => [
  image,
  original,
  slot.image,
  ...steps.map((step) => step.image),
];

/** By any name that an image has on its way: in full, else without tag and digest, else in part. */
export function matching(query: string, images: ResolvedImage[]): ResolvedImage[] {
  const [full, bare] = [normalize(query), splitName(query).repository === query];
  const tests: ((name: string) => boolean)[] = [
    (name) => normalize(name) === full || (bare && repositoryOf(name) === full),
    (name) => name.includes(query),
  ];
  return (
    tests.map((test) => images.filter((image) => namesOf(image).some(test))).find((found) => found.length > 0) ?? []
  );
}

const showEntry = async (entry: Entry): Promise<string> =>
  `${entry.source}: ${entry.key} = ${entry.value} (${showPlace(await entry.locate())})`;

async function stepRows({ entry, image, won }: Step, colors: Colors): Promise<string[]> {
  const shown = await showEntry(entry);
  return won
    ? row('override', colors.cyan, shown, `gives ${image}`)
    : row('lost', colors.dim, shown, `would give ${image}`);
}

/** What happens before the override set: an operator's table, or the manifest with its Helm values and Kustomize edits. */
async function originRows({ slot, original }: ResolvedImage, colors: Colors): Promise<string[]> {
  const place = showPlace((await slot.trace(0)).spot);
  if (slot.bundled) {
    return row(
      'bundled',
      colors.dim,
      original,
      `${slot.assumed ? 'assumed to be ' : ''}supplied by the operator for ${place}`,
    );
  }
  const steps = await Promise.all((slot.steps ?? []).map((step) => stepRows(step, colors)));
  if (original === slot.image) return [...row('written', colors.dim, `${original} (${place})`), ...steps.flat()];
  return [
    ...row('default', colors.dim, original),
    ...steps.flat(),
    ...row('rendered', colors.dim, `${slot.image} (${place})`),
  ];
}

function findingRows(finding: Finding, colors: Colors): string[] {
  const { severity, status, rule, message, fix } = finding;
  const paint = status !== 'new' ? colors.dim : severity === 'error' ? colors.red : colors.yellow;
  const label = status === 'new' ? severity : status;
  return row(label, paint, `${rule} (${showPlace(finding)})`, message, ...(fix ? [`Fix: ${fix.description}`] : []));
}

/** The findings about the image itself, and about overrides that name it or took part. */
async function findingsOf({ image, slot, steps }: ResolvedImage, { findings }: Report): Promise<Finding[]> {
  const places = await Promise.all(steps.map(async ({ entry }) => showPlace(await entry.locate())));
  const resource = showResource(slot.resource);
  const isAbout = (finding: Finding) =>
    finding.image === undefined
      ? finding.rule === 'ineffective-override' &&
        (places.includes(showPlace(finding)) || finding.message.includes(image))
      : finding.image === image && (finding.resources.length === 0 || finding.resources.includes(resource));
  return findings.filter((finding) => finding.targets.includes(slot.target.name) && isAbout(finding));
}

async function storyOf(resolved: ResolvedImage, report: Report, colors: Colors): Promise<string> {
  const later = resolved.steps.slice(resolved.slot.steps?.length);
  const steps = await Promise.all(later.map((step) => stepRows(step, colors)));
  const findings = await findingsOf(resolved, report);
  return [
    ...(await originRows(resolved, colors)),
    ...steps.flat(),
    ...row('pulled', colors.bold, resolved.image),
    ...findings.flatMap((finding) => findingRows(finding, colors)),
    ...(findings.length === 0 ? row('passed', colors.green, 'no rule objects to it') : []),
  ].join('\n');
}

function heading({ slot: { resource, field, target } }: ResolvedImage): string {
  const variant = target.variant === undefined ? '' : `, variant ${target.variant}`;
  return plainLine(`${showResource(resource)}, ${field} (target ${target.name}${variant})`);
}

/** The way from where an image is written, through each override, to the verdict. Undefined if nothing has that name. */
export async function explain(
  image: string,
  resolution: Resolution,
  report: Report,
  color: boolean,
): Promise<string | undefined> {
  const found = matching(image, resolution.images);
  if (found.length === 0) return undefined;
  const colors = picocolors.createColors(color);
  const told = await Promise.all(
    found.map(async (resolved) => ({ resolved, story: await storyOf(resolved, report, colors) })),
  );
  const sections = [...groupBy(told, ({ story }) => story)].map(([story, alike]) =>
    [...alike.map(({ resolved }) => colors.bold(heading(resolved))), story].join('\n'),
  );
  return `${sections.join('\n\n')}\n`;
}
