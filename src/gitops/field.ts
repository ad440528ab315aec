import { below, type Locator, type Path, showPath } from '../model/place.ts';
import { type Claimed, isMapping, type Mapping, showResource, valueAt } from '../model/resource.ts';
import { Unknowable } from './unknown.ts';

const VARIABLE = /\$\{\w{1,100}\}/;

/** A node of an object, which knows where it is written. Reading it as the wrong type is Unknowable. */
export class Field {
  constructor(
    readonly value: unknown,
    readonly at: Locator,
    private readonly owner: string,
    private readonly path: Path = [],
  ) {}

  static of(object: Claimed): Field {
    return new Field(object.body, object.locate, showResource(object));
  }

  /** The same field, with content that other files have a share in. */
  holding(value: unknown, at: Locator): Field {
    return new Field(value, at, this.owner, this.path);
  }

  get isSet(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  get(key: string, ...more: string[]): Field {
    const child = this.child(key, valueAt(this.mapping(), [key]));
    const [next, ...rest] = more;
    return next === undefined ? child : child.get(next, ...rest);
  }

  mapping(): Mapping {
    if (!this.isSet) return {};
    if (!isMapping(this.value)) throw this.fault('must be a mapping');
    return this.value;
  }

  entries(): [string, Field][] {
    return Object.entries(this.mapping()).map(([key, value]) => [key, this.child(key, value)]);
  }

  list(): Field[];
  list<T>(read: (item: Field) => T): T[];
  list(read = (item: Field): unknown => item): unknown[] {
    if (!this.isSet) return [];
    if (!Array.isArray(this.value)) throw this.fault('must be a list');
    return this.value.map((item: unknown, index) => read(this.child(index, item)));
  }

  flag(): boolean {
    if (this.isSet && typeof this.value !== 'boolean') throw this.fault('must be true or false');
    return this.value === true;
  }

  /** Undefined when empty, since the controllers do not tell that from absent. */
  text(): string | undefined {
    if (!this.isSet) return undefined;
    if (typeof this.value === 'object') throw this.fault('must be a string');
    // The API server refuses it, and 1.20 is already 1.2 here.
    if (typeof this.value === 'number' && !Number.isInteger(this.value)) throw this.fault('must be a string: quote it');
    return String(this.value) || undefined;
  }

  /** Text that is of no use while a variable is left in it: a name, path, URL or version. */
  settled(): string | undefined {
    const text = this.text();
    const variable = text && VARIABLE.exec(text)?.[0];
    if (!variable) return text;
    throw this.fault(
      `holds ${variable}, whose value the repository lacks. Define it in postBuild or in the policy's "variables"`,
    );
  }

  required(): string {
    const text = this.settled();
    if (text === undefined) throw this.fault('is missing');
    return text;
  }

  fault(complaint: string, reads?: string[]): Unknowable {
    const subject = this.path.length > 0 ? `${showPath(this.path)} of ${this.owner}` : this.owner;
    return new Unknowable(`${subject} ${complaint}.`, { at: this.at, reads });
  }

  private child(step: string | number, value: unknown): Field {
    return new Field(value, below(this.at, [step]), this.owner, [...this.path, step]);
  }
}
