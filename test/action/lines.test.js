import { createPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { follow, hunksOf } from '../../src/github/lines.ts';

const text = (lines) => lines.map((line) => `${line}\n`).join('');

test('a line that both sides have is followed to its place, and any other stays inside the file', () => {
  const sides = fc.array(fc.constantFrom('both', 'both', 'from', 'to'), { maxLength: 30 });
  const property = fc.property(sides, (owners) => {
    const linesOf = (side) => owners.flatMap((owner, index) => (owner === side || owner === 'both' ? [index] : []));
    const [from, to] = [linesOf('from'), linesOf('to')];
    const hunks = hunksOf(createPatch('file', text(from), text(to), '', '', { context: 0 }));
    from.forEach((content, index) => {
      const { line, same } = follow(hunks, index + 1);
      expect(same).toBe(to.includes(content));
      if (same) expect(to[line - 1]).toBe(content);
      else expect(line >= 1 && line <= Math.max(to.length, 1)).toBe(true);
    });
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
