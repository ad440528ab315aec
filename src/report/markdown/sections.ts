import { counted } from '../wording.ts';

/** A part of a page whose last items can be left out. */
export interface Section {
  head: string;
  items: string[];
  tail: string;
  /** What one item is, for saying how many were left out. */
  noun: string;
}

export interface Room {
  bytes: number;
  /** A sentence on where the rest is. */
  rest: string;
}

/** What every section gets before any gets more, so that a long one does not crowd out the others. */
const FIRST_ITEMS = 5;

export const section = (title: string, noun: string, items: string[], lead = ''): Section => ({
  head: `### ${title}\n\n${lead}`,
  items,
  tail: '\n',
  noun,
});

export const folded = (title: string, noun: string, items: string[], lead = ''): Section => ({
  head: `### ${title}\n\n<details>\n<summary>${counted(items.length, noun)}</summary>\n\n${lead}`,
  items,
  tail: '\n</details>\n\n',
  noun,
});

function show({ head, items, tail, noun }: Section, count: number, rest: string): string {
  const omission =
    count < items.length ? `_Left out for size: ${counted(items.length - count, noun)}._ ${rest}\n\n` : '';
  return head + items.slice(0, count).join('') + tail + omission;
}

/** Joins the sections that have items, within `room`. */
export function page(opening: string, sections: Section[], room: Room = { bytes: Infinity, rest: '' }): string {
  const parts = sections.filter(({ items }) => items.length > 0).map((part) => ({ ...part, count: 0 }));
  const text = () => opening + parts.map((part) => show(part, part.count, room.rest)).join('');
  let left = room.bytes - Buffer.byteLength(text());
  for (const most of [FIRST_ITEMS, Infinity]) {
    for (const part of parts) {
      for (const item of part.items.slice(part.count, most)) {
        const bytes = Buffer.byteLength(item);
        if (bytes > left) break;
        left -= bytes;
        part.count++;
      }
    }
  }
  return `${text().trimEnd()}\n`;
}
