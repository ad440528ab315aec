import { type Meaning, meaningOf } from './keys.ts';
import { asText, child, children, isText, keyOf, type Site, slice, type Text, textAt } from './site.ts';

/** A value with a name: a mapping's entry, a variable, a parameter, a flag, or a line of a configuration file. */
export interface Setting {
  name: string;
  meaning: Meaning;
  text: Text;
}

export const setting = (name: string, text: Text): Setting => ({ name, meaning: meaningOf(name), text });

export function entriesOf(mapping: Site): Setting[] {
  const settings = [];
  for (const site of children(mapping)) {
    const text = asText(site);
    if (text) settings.push(setting(String(site.key), text));
  }
  return settings;
}

export const VALUE_KEYS = ['value', 'default'];

/** The setting that a `{ name, value }` item stands for. */
export function namedValue(item: Site): Setting | undefined {
  const name = textAt(item, 'name');
  if (name === undefined) return undefined;
  const text = VALUE_KEYS.map((key) => asText(child(item, key))).find(Boolean);
  return text && setting(name, text);
}

const ASSIGNMENT = /^(-{0,2}[A-Za-z][\w.-]*)[= ]/;
const FLAG = /^--?[A-Za-z][\w.-]*$/;

function unquoted(text: Text): Text {
  return /^(["']).*\1$/.test(text.value) ? slice(text, 1, -1) : text;
}

/** The variables, parameters and flags in a list. Any other string goes by the list's own key. */
export function itemsOf(list: Site): Setting[] {
  const settings = [];
  let flag: string | undefined;
  for (const item of children(list)) {
    const before = flag;
    flag = undefined;
    if (!isText(item)) {
      const named = namedValue(item);
      if (named) settings.push(named);
    } else if (FLAG.test(item.value)) {
      flag = item.value;
    } else {
      const [head, name] = ASSIGNMENT.exec(item.value) ?? [];
      const rest = head && name && (head.endsWith('=') || name.startsWith('-')) && slice(item, head.length);
      if (rest && !/\s/.test(rest.value.replace('<no value>', ''))) settings.push(setting(name, unquoted(rest)));
      else settings.push(setting(before ?? keyOf(list), item));
    }
  }
  return settings;
}

const VALUE = String.raw`(?:\{\{[^{}\n]*\}\}|\$\{[^{}\n]*\}|\$\([^()\n]*\)|[^\s"'\\,;(){}[\]<>|&\x60])+`;
const NAMED = String.raw`(?<![\w.$/-])(?:(--?[A-Za-z][\w.-]*) +(?!-)|([\w.-]+)\\?["']?[ \t]*(?:=|:(?=[\s"'\\]))[ \t]*)\\?["']?`;
const ALONE = String.raw`^[ \t]*(?:- +)?["']?(?=[^\s=]+[ \t]*$)`;
const STATEMENT = new RegExp(String.raw`^[ \t]*(?:#|//).*|(?:${NAMED}|${ALONE})(${VALUE})`, 'gm');

/** What scripts, templates and configuration files assign, and their lines that are one word. Comments are left out. */
export function statementsOf(text: Text, name: string): Setting[] {
  const settings = [];
  for (const { 0: all, 1: flag, 2: key = flag, 3: value, index } of text.value.matchAll(STATEMENT)) {
    const end = index + all.length;
    if (value !== undefined) settings.push(setting(key ?? name, slice(text, end - value.length, end, key)));
  }
  return settings;
}

/** The rows of a table in one string, such as `3.8=acme/kafka:3.8, 3.9=acme/kafka:3.9`; undefined for other text. */
export function rowsOf(text: Text): Text[] | undefined {
  const rows = [];
  for (const { 0: all, 1: key, 2: value = '', index } of text.value.matchAll(
    /(?:([^\s,;=]+)=|(?<![^\s,;]))([^\s,;]+)/g,
  )) {
    if (key === undefined && !/^[^#"'[{-].*[/:].*[^:]$/.test(value)) return undefined;
    rows.push(slice(text, index + all.length - value.length, index + all.length, key));
  }
  return rows;
}
