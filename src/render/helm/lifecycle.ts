import type { Outcome } from '../../model/record.ts';
import type { RenderContext, Rendering, Scanned } from '../../model/render.ts';
import type { ChartSpec, Target } from '../../model/target.ts';
import { templatesOf } from '../../probe/helm/literals.ts';
import { RenderError } from '../../system/errors.ts';
import { scopesOf, textOf } from './chart.ts';
import { inflate, type Inflated, inflateRelease } from './template.ts';
import { helpersIn } from './template-text.ts';

interface Template {
  name: string;
  text: string;
}

const ON_UPGRADE = /Release\.Is(?:Upgrade|Install)/;
const ON_REVISION = /\b(?:eq|ne|gt|ge|lt|le) [^{}\n]{0,30}\.Release\.Revision/;

/** A template without a kind of its own takes its resource from a helper. Notes and helpers that only warn are many. */
const mayHaveImage = ({ text, name }: Template): boolean =>
  text.includes('image:') ||
  (/\/[^_/][^/]*\.ya?ml$/.test(name) && (!/^kind:/m.test(text) || /^kind: *["']?(?:\w*Job|Pod)\b/m.test(text)));

/** The quoted names of the helpers that ask whether this is an upgrade. */
const helpersAsking = (text: string): string[] =>
  helpersIn(text).flatMap((helper) => (ON_UPGRADE.test(helper) && /^"[^"]+"/.exec(helper)?.[0]) || []);

function mayDiffer(templates: Template[]): boolean {
  const helpers = templates.flatMap(({ text }) => (ON_UPGRADE.test(text) ? helpersAsking(text) : []));
  const asks = ({ text, name }: Template) =>
    ON_UPGRADE.test(text) || (!name.includes('/_') && helpers.some((helper) => text.includes(helper)));
  return templates.some((template) => asks(template) && mayHaveImage(template));
}

/** A post-renderer can treat two workloads with one image differently. */
async function workloadsOf(chart: Inflated): Promise<string[] | undefined> {
  const result = await chart.scanned();
  const uses = ({ kind, name, images }: Scanned) => images.map(({ image }) => `${kind} ${name} ${image}`);
  return 'refused' in result ? undefined : result.resources.flatMap(uses);
}

/** Adds the images that only `helm upgrade` pulls, such as a migration's, and the overrides that reach them. */
function joined(installed: Rendering, upgraded: Rendering): Rendering {
  const known = new Set(installed.resources.flatMap(({ images }) => images.map(({ image }) => image)));
  const isNew = ({ image }: { image: string }) => !known.has(image);
  const added = upgraded.resources
    .filter(({ images }) => images.some(isNew))
    .map((resource) => ({
      ...resource,
      body: undefined,
      images: resource.images.filter(isNew),
      slots: resource.slots.filter(isNew),
    }));
  const live = upgraded.outcomes.filter(({ state }) => state === 'live');
  const revived = ({ state, entry: { key, value } }: Outcome) =>
    state === 'dead' ? live.find(({ entry }) => entry.key === key && entry.value === value) : undefined;
  const outcomes = installed.outcomes.map((outcome) => revived(outcome) ?? outcome);
  return { ...installed, resources: [...installed.resources, ...added], outcomes };
}

/** What a release deploys when it is installed and when it is upgraded, after its post-renderers. */
export async function renderChart(spec: ChartSpec, target: Target, context: RenderContext): Promise<Rendering> {
  const finish = async (chart: Inflated) =>
    spec.postRenderers?.length
      ? (await import('../kustomize/post-render.ts')).postRender(chart, spec, target, context)
      : chart.rendering(target);
  const install = await inflate(spec, context);
  const first = await finish(install);
  if (spec.neverUpgraded) return first;

  const { release } = install;
  const templates = scopesOf(release.chart).flatMap(({ chart }) =>
    templatesOf(chart).map((name) => ({ name, text: textOf(chart, name) })),
  );
  const noting = (rendering: Rendering, because: string): Rendering => ({
    ...rendering,
    notes: [...(rendering.notes ?? []), `The chart ${release.chart.name} ${because}.`],
  });
  const counts = templates.some(
    (each) => each.text.includes('Revision') && ON_REVISION.test(each.text) && mayHaveImage(each),
  );
  const installed = counts
    ? noting(
        first,
        'compares .Release.Revision, which helm template keeps at 1, so later revisions may pull other images',
      )
    : first;
  if (!mayDiffer(templates)) return installed;

  const upgrade = await inflateRelease({ ...release, flags: [...release.flags, '--is-upgrade'] }, spec);
  const [before, after] = await Promise.all([install, upgrade].map(workloadsOf));
  try {
    if (after)
      return after.every((use) => before?.includes(use)) ? installed : joined(installed, await finish(upgrade));
  } catch (error) {
    if (!(error instanceof RenderError)) throw error;
  }
  return noting(installed, 'does not render as an upgrade, so only the images of its first install were judged');
}
