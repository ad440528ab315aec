import type { Locator, Path, Spot } from '../../model/place.ts';
import { valueAt } from '../../model/resource.ts';
import { historyOf, isScalar, textOf } from './history.ts';
import { type Hit, hitsIn, type Route, routeTo } from './route.ts';
import type { Subject } from './subject.ts';
import { type Piece, pieceAt } from './version.ts';

/** Where the first `length` characters of a piece are written. */
export function spotOf({ text, writer, offset }: Piece, length = text.length): Promise<Spot> {
  return writer.locate([], writer.entry ? undefined : { text: writer.text.slice(offset, offset + length), offset });
}

/** Every patch repeats these, so they say nothing of what it is for. */
const isCommon = (route: Route, depth: number): boolean => depth <= 1 || route[0] === 'metadata';

/** The last input that writes most of the route. */
function nearestHit(subject: Subject, route: Route): Hit {
  const hits = subject.changes.flatMap((change) => (change.kind === 'write' ? hitsIn(change.fragment, route) : []));
  return hits.reduce((best, hit) => {
    if (hit.depth !== best.depth) return hit.depth > best.depth ? hit : best;
    return hit.sure && !isCommon(route, hit.depth) ? hit : best;
  });
}

/** The start of `path` that leads to a scalar of `body`. The rest then leads into YAML that the scalar holds. */
function scalarOn(body: unknown, path: Path): Path | undefined {
  const length = path.findIndex((_, depth) => isScalar(valueAt(body, path.slice(0, depth + 1)))) + 1;
  return length === 0 ? undefined : path.slice(0, length);
}

/** Locates a field of a built resource in the input that gave it its value. `otherwise` serves if no input is like it. */
export const resourceLocator =
  (body: unknown, subjects: () => Subject[], otherwise: Locator): Locator =>
  async (path, within) => {
    const [subject] = subjects();
    if (!subject) return { ...(await otherwise([])), exact: false, address: undefined };

    const held = scalarOn(body, path);
    const history = held && historyOf(subjects(), routeTo(body, held), textOf(valueAt(body, held)));
    if (!held || !history) {
      const { fragment, path: reached, depth } = nearestHit(subject, routeTo(body, path));
      return fragment.locate([...reached, ...path.slice(depth)], within);
    }
    const { final } = history;
    const piece = pieceAt(final, within?.offset ?? Math.max(final.value.indexOf(within?.text ?? ''), 0));
    if (within && held.length === path.length) return spotOf(piece, within.text.length);
    return piece.writer.locate(path.slice(held.length), within);
  };
