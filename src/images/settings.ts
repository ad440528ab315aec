import { type Meaning, meaningOf } from './keys.ts';
import { asText, child, isText, keyedAbove, keyOf, type Site, slice, type Text, textAt } from './site.ts';

/** A value with a name: a mapping's entry, a variable, a parameter, a flag, or a line of a configuration file. */
export interface Setting {
  name: string;
  meaning: Meaning;
  text: Text;
}

export const setting = (name: string, text: Text): Setting => ({ name, meaning: meaningOf(name), text });

export function entriesOf(entries: Site[]): Setting[] {
  const settings = [];
  for (const site of entries) {
    const text = asText(site);
    if (text) settings.push(setting(String(site.key), text));
  }
  return settings;
}

const VALUE_KEYS = ['value', 'default'];
export const ITEM_KEYS = new Set(['name', ...VALUE_KEYS]);

/** The setting that a `{ name, value }` item stands for. */
export function namedValue(item: Site): Setting | undefined {
  const name = textAt(item, 'name');
  if (name === undefined) return undefined;
  const text = VALUE_KEYS.map((key) => asText(child(item, key))).find(Boolean);
  return text && setting(name, text);
}

/** What a mapping or list is called: by its key, or by the name of the item whose value it is. */
export function nameOf(site: Site): string {
  const keyed = keyedAbove(site);
  const item = VALUE_KEYS.includes(keyOf(keyed)) ? keyed?.parent : undefined;
  return (item && textAt(item, 'name')) || keyOf(keyed);
}

const FLAG = /^--?[A-Za-z][\w.-]*$/;
const ASSIGNMENT = /^(-{0,2}[A-Za-z][\w.-]*)=|^(--?[A-Za-z][\w.-]*) /;

const unquoted = (text: Text): Text => (/^(["']).*\1$/.test(text.value) ? slice(text, 1, -1) : text);

function assignmentIn(item: Text): Setting | undefined {
  const [, assigned, name = assigned] = ASSIGNMENT.exec(item.value) ?? [];
  if (name === undefined) return undefined;
  const value = unquoted(slice(item, name.length + 1));
  // A script can start with an assignment too.
  return /^[^\s[{]+\s/.test(value.value) && !isOneWord(value.value) ? undefined : setting(name, value);
}

/** The variables, parameters and flags in a list. Any other string goes by the list's own name. */
export function itemsOf(list: Site, items: Site[]): Setting[] {
  const settings = [];
  let flag: string | undefined;
  for (const item of items) {
    const isFlag = isText(item) && FLAG.test(item.value);
    const found = isText(item) ? (assignmentIn(item) ?? setting(flag ?? nameOf(list), item)) : namedValue(item);
    if (found && !isFlag) settings.push(found);
    flag = isFlag ? item.value : undefined;
  }
  return settings;
}

const NOT_A_NAME = /[\s,;=]|^[[{]/;
const TEMPLATE_TEXT = /\{\{[^{}]*\}\}|\$\{[^{}]*\}|<no value>|%!\w\([^()]*\)/g;

const isOneWord = (text: string): boolean =>
  !NOT_A_NAME.test(text) || !NOT_A_NAME.test(text.replace(TEMPLATE_TEXT, 'x'));

/** Whether a value is one name, and not a document, table or script. Stray white space is a fault of that name. */
export const isWord = ({ text, meaning }: Setting): boolean =>
  isOneWord(meaning.oneImage ? text.value.trim() : text.value);
