const TOP_LEVEL_LINE = /[\n\r\u0085\u2028\u2029][^ \n\r#-]/g;
const FIRST_CONTENT = /^[ \t]*[^\s#]/m;
const PLAIN_KEY = /([a-zA-Z]+):(?: +["']?([\w./-]+)["']? *(?=\r?\n|$)|(?=\s))/y;

/**
 * A document's `apiVersion` and `kind`, read from its unindented lines without parsing it. Undefined unless those
 * lines are so plain that a parser could not read them otherwise.
 */
export function sniffType(document: string): { apiVersion: string; kind: string } | undefined {
  const first = FIRST_CONTENT.exec(document);
  if (first?.[0].length !== 1) return undefined;
  const values = new Map<string, string | undefined>();
  TOP_LEVEL_LINE.lastIndex = first.index;
  let start = first.index;
  do {
    PLAIN_KEY.lastIndex = start;
    const line = PLAIN_KEY.exec(document);
    const key = line?.[1];
    if (key === undefined || key === 'items' || values.has(key)) return undefined;
    values.set(key, line![2]);
    start = TOP_LEVEL_LINE.test(document) ? TOP_LEVEL_LINE.lastIndex - 1 : -1;
  } while (start !== -1);
  const apiVersion = values.get('apiVersion');
  const kind = values.get('kind');
  return apiVersion && kind ? { apiVersion, kind } : undefined;
}
