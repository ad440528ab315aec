/** Labels turn a version's `+` into `_`. */
const MARKER = /[+_]?zq(\d{1,6})qz/g;
const VERSION = /^v?\d+(?:\.\d+){0,2}$/;

export interface Mark {
  id: number;
  /** Where the marker stood, in the text without markers. */
  end: number;
}

/** The value without the separators at its end, which templates tend to trim. */
export function stemOf(value: string): string {
  let end = value.length;
  while (end > 0 && !/[\dA-Za-z}]/.test(value.charAt(end - 1))) end--;
  return value.slice(0, end);
}

/** The value with a suffix that can be found again in rendered output. A version stays a version, and compares equal. */
export function withMarker(value: string, id: number): string {
  const stem = stemOf(value);
  return `${stem}${VERSION.test(stem) ? '+' : ''}zq${id}qz${value.slice(stem.length)}`;
}

export const withoutMarkers = (text: string): string => text.replace(MARKER, '');

export function marksIn(text: string): Mark[] {
  let removed = 0;
  return [...text.matchAll(MARKER)].map(({ index, 0: marker, 1: id }) => {
    const end = index - removed;
    removed += marker.length;
    return { id: Number(id), end };
  });
}
