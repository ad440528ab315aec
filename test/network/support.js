import fs from 'node:fs';
import path from 'node:path';
import { chart } from '../support/fixtures.js';
import { tempDir } from '../support/repo.js';
import { tool } from '../support/servers.js';

/** A chart whose image is tagged with the chart's version, which shows the version that was rendered. */
export const versioned = (dir = 'app', version = '1.0.0') =>
  chart(dir, {
    'Chart.yaml': `apiVersion: v2\nname: app\nversion: ${version}\n`,
    'templates/pod.yaml':
      'apiVersion: v1\nkind: Pod\nmetadata: { name: app }\nspec:\n  containers:\n' +
      '    - image: quay.io/acme/app:{{ .Chart.Version | replace "+" "-" }}\n',
  });

export const policy = (content) => ({ '.imagegate.yml': JSON.stringify(content) });

export const installs = (repo, version, more = {}) => policy({ targets: [{ chart: 'app', repo, version }], ...more });

export const messages = ({ report }, rule) =>
  report.findings.filter((finding) => finding.rule === rule).map(({ message }) => message);

export const failure = (result) => messages(result, 'render-failed').join('\n');

/** A self-signed certificate for 127.0.0.1 and registry.test. `file` holds it, to be trusted as its own authority. */
export async function certificate() {
  const [keyFile, file] = ['key.pem', 'ca.crt'].map((name) => path.join(tempDir(), name));
  const subject = ['-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1,DNS:registry.test'];
  await tool('openssl', [
    'req',
    '-x509',
    '-newkey',
    'rsa:2048',
    '-nodes',
    '-keyout',
    keyFile,
    '-out',
    file,
    ...subject,
  ]);
  return { file, key: fs.readFileSync(keyFile), cert: fs.readFileSync(file) };
}
