/** `hostname` is as `URL` normalises it. */
export const isLoopback = (hostname: string): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

/** The only URLs that are ever opened: HTTPS, and plain HTTP to this machine. */
export function checkedUrl(text: string): URL {
  if (!URL.canParse(text)) throw new Error('it is not a URL');
  const url = new URL(text);
  if (url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url.hostname))) return url;
  if (url.protocol === 'http:') throw new Error(`${url.origin} is plain HTTP, which is used for loopback only`);
  throw new Error(`${url.protocol}// URLs are not followed`);
}

/** Where a server may send us on to: never from another machine to this one's own services. */
export function onwardUrl(location: string, from: URL): URL {
  const url = checkedUrl(URL.canParse(location, from.href) ? new URL(location, from).href : location);
  if (isLoopback(url.hostname) && !isLoopback(from.hostname)) throw new Error(`${from.host} points to ${url.host}`);
  return url;
}
