import fs from 'node:fs';
import tls from 'node:tls';
import { getProxyForUrl } from 'proxy-from-env';
import { Agent, type Dispatcher, ProxyAgent } from 'undici';
import { remember } from '../system/collections.ts';
import { isLoopback } from './url.ts';

/** A host's private certificate authorities, and the client certificate that it asks for. */
export interface TlsFiles {
  ca: string[];
  cert?: string;
  key?: string;
}

const contexts = new Map<string, tls.SecureContext>();
const dispatchers = new Map<string, Dispatcher>();
const read = (file: string | undefined) => (file === undefined ? undefined : fs.readFileSync(file, 'utf8'));

/** Naming any authority replaces Node's own, so those are named too. `SSL_CERT_FILE` is what Helm and crane read. */
function secureContext({ ca, cert, key }: TlsFiles): tls.SecureContext {
  const { NODE_EXTRA_CA_CERTS = '', SSL_CERT_FILE = '' } = process.env;
  const files = [...[NODE_EXTRA_CA_CERTS, SSL_CERT_FILE].filter((file) => fs.existsSync(file)), ...ca];
  const authorities = [...tls.rootCertificates, ...[...new Set(files)].map((file) => fs.readFileSync(file))];
  return tls.createSecureContext({ ca: authorities, cert: read(cert), key: read(key) });
}

/** The connections for a URL: through `HTTPS_PROXY` unless `NO_PROXY` names the host, or it is this machine. */
export function dispatcherFor(url: URL, files: TlsFiles = { ca: [] }): Dispatcher {
  const proxy = isLoopback(url.hostname) ? '' : getProxyForUrl(url.href);
  const identity = JSON.stringify(files);
  return remember(dispatchers, `${url.protocol} ${proxy} ${identity}`, () => {
    if (url.protocol === 'http:') return new Agent();
    const connect = { secureContext: remember(contexts, identity, () => secureContext(files)) };
    return proxy ? new ProxyAgent({ uri: proxy, requestTls: connect }) : new Agent({ connect });
  });
}
