import type { Report, ReportedImage } from '../../model/report.ts';
import { compareText, groupBy, unique } from '../../system/collections.ts';
import { ICONS } from './findings.ts';
import { type Section, section } from './sections.ts';
import { code, row, tableHead } from './syntax.ts';

/** A wider table cannot be read, so further variants get tables of their own. */
const COLUMNS = 4;

/** Variants often differ in namespace. */
const workloadOf = ({ resource }: ReportedImage): string => resource.replace(/\/.*\//, '/');

/**
 * A container's name is the component, which holds when a variant renames its workloads. Where one variant has several
 * images under that name, the workload tells them apart.
 */
function componentsOf(images: ReportedImage[]): [string, ReportedImage[]][] {
  return [...groupBy(images, ({ container }) => container)].flatMap(([container, named]) => {
    const variants = [...groupBy(named, ({ variant }) => variant).values()];
    const ambiguous = variants.some((own) => own.some(({ image }) => image !== own[0].image));
    return [...groupBy(named, (image) => (ambiguous ? `${workloadOf(image)} ${container}` : container))];
  });
}

/** The component-by-variant table, in which an image that fell back stands out from its column. */
export function variantTables(report: Report): Section[] {
  const images = report.images.filter(({ variant }) => variant !== undefined);
  const variants = unique(images.flatMap(({ variant }) => variant ?? [])).toSorted(compareText);
  const components = componentsOf(images).toSorted(([a], [b]) => compareText(a, b));
  const faults = groupBy(
    report.findings.filter(({ status }) => status !== 'waived'),
    ({ image }) => image,
  );
  const show = ({ image, target, assumed }: ReportedImage) => {
    const fault = faults.get(image)?.find(({ targets }) => targets.includes(target));
    return [fault && ICONS[fault.severity], code(image), assumed && '(assumed)'].filter(Boolean).join(' ');
  };

  return Array.from({ length: Math.ceil(variants.length / COLUMNS) }, (_, index) => {
    const columns = variants.slice(index * COLUMNS, (index + 1) * COLUMNS);
    const rows = components.flatMap(([name, own]) => {
      const cells = columns.map((column) => unique(own.filter(({ variant }) => variant === column).map(show)));
      return cells.flat().length === 0 ? [] : [row([code(name), ...cells.map((cell) => cell.join('<br>') || '–')])];
    });
    return section('Images by variant', 'component', rows, tableHead(['Component', ...columns.map(code)]));
  });
}
