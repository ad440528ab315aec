const WORDS = new Map<string, boolean | number | null>([
  ...['', '~', 'null', 'Null', 'NULL'].map((word) => [word, null] as const),
  ...['y', 'Y', 'yes', 'Yes', 'YES', 'on', 'On', 'ON', 'true', 'True', 'TRUE'].map((word) => [word, true] as const),
  ...['n', 'N', 'no', 'No', 'NO', 'off', 'Off', 'OFF', 'false', 'False', 'FALSE'].map((word) => [word, false] as const),
]);
const DECIMAL = /^(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;
const PREFIXED = /^0(?:[xX][\da-fA-F]+|[oO][0-7]+|[bB][01]+)$/;

/** What an unquoted scalar means to kubectl and Helm: YAML 1.1 without its dates and base 60. */
export function resolvePlain(text: string): string | number | boolean | null {
  if (text.length <= 5 && WORDS.has(text)) return WORDS.get(text)!;
  if (text.charCodeAt(0) > 57 || !/^[-+.\d]/.test(text)) return text;
  const digits = text.replaceAll('_', '').replace(/^[-+]/, '');
  const sign = text[0] === '-' ? -1 : 1;
  if (/^0[0-7]+$/.test(digits)) return sign * parseInt(digits, 8);
  const number = DECIMAL.test(digits) || PREFIXED.test(digits) ? Number(digits) : NaN;
  return Number.isFinite(number) ? sign * number : text;
}

export function resolveTagged(text: string, tag: string): unknown {
  if (tag === '!!binary') return Buffer.from(text, 'base64').toString();
  return /^!!(int|float|bool|null)$/.test(tag) ? resolvePlain(text) : text;
}
