import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatReport } from '../../src/report/formats.ts';
import { formatImages } from '../../src/report/images.ts';
import { chart, MIRROR_POLICY, pod } from '../support/fixtures.js';
import { gitHub } from '../support/github.js';
import { commandsIn, pullRequest } from '../support/workflow.js';
import { finding, image, report, toHtml } from './sample.js';

const PIECES = [
  ['::stop-commands::x', '##[add-mask]x', '##vso[task.x]', ':', '#', '%0A', ',', '\n', '\r', ' ', '\t', '\u0085'],
  ['\x1b[2J', '\x9b', '\u202e', '\u200b', '\u2028', '\ud800', '`', '```', '~~~', '\\', '|', '*', '_', '(', ')', '"'],
  ['<img src=x>', '</details>', '<!--', '[a](https://example.com)', '![a](b)', 'www.example.com', '@someone', '#12'],
  ['GH-12', '&lt;', '$x$', '---', '> ', '# ', 'word'],
].flat();
const awkward = fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }).map((pieces) => pieces.join(''));
const HIDDEN = /[^\n\t -~\p{L}\p{S}\p{P}]/u;
const OWN_TAGS = /^(h[234]|p|ul|li|pre|code|strong|em|br|sub|details|summary|table|thead|tbody|tr|th|td)$/;

/** A report with `text` wherever a repository's content can end up. */
function reportFullOf(text) {
  const place = { file: text, line: 1, column: 1 };
  const fix = { description: text, edits: [], changes: [{ file: text, startLine: 1, endLine: 1, text: `+${text}` }] };
  const names = { message: text, image: text, target: text, targets: [text], resources: [text] };
  const common = { ...place, ...names, related: [{ ...place, message: text }], cause: place, fix };
  return report({
    findings: [finding(common), finding({ ...common, status: 'waived', waivedBecause: text })],
    images: [image(text, { variant: text, container: text })],
    imageChanges: [{ from: text, to: text, resources: [text] }],
    exceptions: [{ ...place, state: 'unused', covers: text, reason: text }],
    unseenKinds: [text],
    notes: [text],
  });
}

const formatted = (text, format) => formatReport(reportFullOf(text), format, { color: false, sourceLine: () => text });
const always = (check) =>
  fc.assert(
    fc.asyncProperty(awkward, async (text) => void (await check(text))),
    { seed: 1, numRuns: 400 },
  );

function expectInert(markdown) {
  const html = toHtml(markdown).replace(/<a href="https:\/\/git\.example\.com\/[^"]*">(.*?)<\/a>/g, '$1');
  for (const [, tag] of html.matchAll(/<\/?([^\s>]+)/g)) expect(tag).toMatch(OWN_TAGS);
  expect(html.replace(/<code[^]*?<\/code>/g, '')).not.toMatch(/@someone|#12|GH-12|\$x\$/);
  return html;
}

describe('whatever a repository holds', () => {
  test.each(['text', 'json', 'sarif', 'markdown'])('%s has no log command and no hidden character', (format) =>
    always(async (text) => {
      const output = await formatted(text, format);
      expect(commandsIn(output)).toEqual([]);
      expect(output).not.toMatch(/##vso\[/);
      expect(output).not.toMatch(HIDDEN);
    }),
  );

  test('github has only its own command', () =>
    always(async (text) => {
      expect(commandsIn(await formatted(text, 'github'))).toMatchObject([{ name: 'error', line: '1', col: '1' }]);
    }));

  test('json still parses to the same data', () =>
    always(async (text) => expect(JSON.parse(await formatted(text, 'json'))).toEqual(reportFullOf(text))));

  test('an image takes one line of a list', () =>
    always(async (text) => {
      const list = formatImages(reportFullOf(`${text}x`), 'list');
      expect(list).toMatch(/^.+\n$/);
      expect(commandsIn(list)).toEqual([]);
    }));

  test('markdown keeps its structure, and gains no link, mention or tag', async () => {
    const outline = (html) => html.match(/<\/?(h\d|details|table|tr|td)>/g);
    const wanted = outline(toHtml(await formatted('word', 'markdown')));
    await always(async (text) => expect(outline(expectInert(await formatted(text, 'markdown')))).toEqual(wanted));
  });
});

test("the Action shows names, paths and Helm's errors as text", async () => {
  const text = '\n::stop-commands::x\n ##[add-mask]x \x1b[2J @someone <img src=x> [a](https://example.com) ``` |';
  const file = '::notice::a,b ##[group] [x](y) %0A.yaml';
  const pull = pullRequest(MIRROR_POLICY, {
    [file]: pod(JSON.stringify(text), JSON.stringify(text)),
    ...chart('app', { 'templates/pod.yaml': `{{ fail ${JSON.stringify(text)} }}` }),
  });
  const api = await gitHub();
  const { exit, stdout, commands, annotations, summary } = await pull.run({ inputs: { comment: true }, env: api.env });

  expect(exit).toBe(1);
  expect(commands.map(({ name }) => name)).toEqual(['add-mask', 'error', 'error']);
  expect(annotations.map(({ title }) => title)).toEqual(['imagegate: invalid-image', 'imagegate: render-failed']);
  expect(annotations[1].message).toContain('stop-commands');
  expect(stdout).not.toMatch(HIDDEN);
  expectInert(summary);
  expectInert(api.comments[0].body.replace(/^<!--.*-->/, ''));
});
