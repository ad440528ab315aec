import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const MEDIA_TYPE = 'application/vnd.oci.image.index.v1+json';

/** Starts `crane registry serve` on loopback until `signal` aborts, with each repository at the tag 1. Gives its host. */
export async function registryWith(repositories, signal) {
  const child = spawn('crane', ['registry', 'serve', '--address', '127.0.0.1:0'], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  signal.addEventListener('abort', () => child.kill());
  const host = await new Promise((resolve, reject) => {
    child.on('error', reject).on('exit', () => reject(new Error('crane ended before it listened')));
    createInterface(child.stderr).on('line', (line) => {
      const port = /port (\d+)/.exec(line)?.[1];
      if (port) resolve(`127.0.0.1:${port}`);
    });
  });

  const body = JSON.stringify({ schemaVersion: 2, mediaType: MEDIA_TYPE, manifests: [] });
  for (const repository of repositories) {
    const options = { method: 'PUT', headers: { 'content-type': MEDIA_TYPE }, body };
    const response = await fetch(`http://${host}/v2/${repository}/manifests/1`, options);
    if (!response.ok) throw new Error(`crane refused ${repository}: ${await response.text()}`);
  }
  return host;
}
