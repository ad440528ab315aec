import { expect, test } from 'vitest';
import { check, DIGEST, manifest } from './support.js';

const POLICY = `allow: [mirror.example.com]
mirrors: [{ from: quay.io, to: mirror.example.com/quay }]
operators:
  - kind: Widget
    group: acme.example.com
    images:
      - name: server
        default: quay.io/acme/server:1
        image: spec.server.image
        registry: [spec.server.registry, spec.registry]
        tag: spec.version
      - name: exporter
        default: quay.io/acme/exporter:1
        repository: spec.metrics.repository
        when: spec.metrics.enabled
`;

const widget = (spec, group = 'acme.example.com') =>
  check({ '.imagegate.yml': POLICY, 'w.yaml': manifest(`${group}/v1`, 'Widget', 'w', spec) });

test.each([
  [{}, ['quay.io/acme/server:1']],
  [{ registry: 'a.io/', version: 2 }, ['a.io/acme/server:2']],
  [{ registry: 'a.io', server: { registry: 'b.io' }, version: DIGEST }, [`b.io/acme/server@${DIGEST}`]],
  [{ registry: 'a.io', version: '2', server: { image: 'c.io/s:3' } }, ['c.io/s:3']],
  [{ metrics: { enabled: false, repository: 'a.io/e' } }, ['quay.io/acme/server:1']],
  [{ metrics: { enabled: true, repository: 'a.io/e' } }, ['a.io/e:1', 'quay.io/acme/server:1']],
  [{ sidecars: [{ name: 'log', image: 'a.io/log:1' }] }, ['a.io/log:1', 'quay.io/acme/server:1']],
])('%j runs %j', async (spec, images) => {
  expect((await widget(spec)).images).toEqual(images);
});

test("another group's kind of that name is not the operator's", async () => {
  expect((await widget({}, 'other.example.com')).images).toEqual([]);
});

test('a field of the wrong type is render-failed on its line', async () => {
  expect((await widget({ version: 1.2 })).found('render-failed')).toEqual(['error version: 1.2']);
});

test('fix sets the fields that move the defaults', async () => {
  const { repo } = await widget({ metrics: { enabled: true } });
  await repo.run(['fix']);
  const { exit, images } = await repo.check();
  expect([exit, images]).toEqual([
    0,
    ['mirror.example.com/quay/acme/exporter:1', 'mirror.example.com/quay/acme/server:1'],
  ]);
});
