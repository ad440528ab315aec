import type { Path } from '../model/place.ts';
import type { Resource } from '../model/resource.ts';
import { remember } from '../system/collections.ts';
import { type Pieces, spell } from './assemble.ts';
import { isBuiltIn } from './containers.ts';
import { splitName } from './name.ts';
import { namedValue } from './settings.ts';
import { children, descend, lineage, type Site, slice, type Text, textAt } from './site.ts';

/** A kind of reference that is filled in on the cluster, and where its default is declared. */
interface Parameter {
  /** The group that matches is the parameter's name. */
  reference: RegExp;
  /** Lists of `{ name, value }` or `{ name, default }`, from any mapping above the reference. */
  lists?: Path[];
  /** Where the form means this, by default in custom resources; elsewhere it is a pipeline's placeholder. */
  applies?(resource: Resource, text: Text): boolean;
  /** If nothing declares the name, the reference is a pipeline's placeholder. */
  onlyDeclared?: boolean;
}

const PARAMETERS: Parameter[] = [
  // Tekton and Shipwright
  {
    reference: /\$\((?:inputs\.|tt\.)?params(?:\.([^()]+)|\[['"]([^'"()]+)['"]\])\)/,
    lists: [['params'], ['inputs', 'params'], ['parameters']],
  },
  { reference: /\$\((?:tasks|steps|results|resources|inputs|outputs|context|build|body)\.[^()]+\)/ },
  // Argo Workflows and Rollouts
  { reference: /\{\{ *inputs\.parameters\.([\w-]+) *\}\}/, lists: [['inputs', 'parameters']] },
  { reference: /\{\{ *workflow\.parameters\.([\w-]+) *\}\}/, lists: [['arguments', 'parameters']] },
  { reference: /\{\{ *args\.([\w-]+) *\}\}/, lists: [['args']] },
  { reference: /\{\{(?:=| *(?:item|inputs|outputs|steps|tasks|workflow)\b)[^{}]*\}\}/ },
  // Kyverno, Katib and kro
  { reference: /\{\{[^]*/, applies: ({ group }) => group === 'kyverno.io' },
  { reference: /\$\{(?:trialParameters|schema)\.[^{}]+\}/ },
  // OpenShift templates
  {
    reference: /\$\{\{?(\w+)\}\}?/,
    lists: [['parameters']],
    applies: ({ kind }) => kind === 'Template',
    onlyDeclared: true,
  },
  // The kubelet expands a container's variables in its arguments and other variables, but not in its image.
  {
    reference: /\$\(([\w.-]+)\)/,
    lists: [['env']],
    applies: (_, text) => lineage(text).some(({ key }) => key === 'env' || key === 'args' || key === 'command'),
    onlyDeclared: true,
  },
];

const isOperatorInput = (resource: Resource) => !isBuiltIn(resource) || resource.kind === 'ConfigMap';

const MAX_REFERENCES = 16;
const declared = new WeakMap<Site, Map<Parameter, Map<string | undefined, Site>>>();

/** What one mapping declares, by name. */
function declaredAt(site: Site, parameter: Parameter): Map<string | undefined, Site> {
  const items = () => (parameter.lists ?? []).flatMap((path) => children(descend(site, ...path)));
  const byParameter = remember(declared, site, () => new Map());
  return remember(byParameter, parameter, () => new Map(items().map((item) => [textAt(item, 'name'), item])));
}

/** The nearest item of that name. One that passes the parameter on, and so holds the reference, does not count. */
function declarationOf(name: string | undefined, parameter: Parameter, from: Site): Site | undefined {
  const above = lineage(from);
  return above
    .flatMap((site) => declaredAt(site, parameter).get(name) ?? [])
    .find((item) => !above.some(({ value }) => value === item.value));
}

/** Splits a text around a reference, if it has one. A reference with no default becomes `undefined`. */
function fillOne(text: Text, resource: Resource): (Text | undefined)[] | undefined {
  if (!/[${]/.test(text.value)) return undefined;
  for (const parameter of PARAMETERS) {
    const match = parameter.reference.exec(text.value);
    if (!match || !(parameter.applies ?? isOperatorInput)(resource, text)) continue;
    const declaration = declarationOf(match[1] ?? match[2], parameter, text);
    if (!declaration && parameter.onlyDeclared) continue;
    const given = declaration && namedValue(declaration)?.text;
    const [start, end] = [slice(text, 0, match.index), slice(text, match.index + match[0].length)];
    return [start, given?.value ? given : undefined, end].filter((piece) => piece?.value !== '');
  }
  return undefined;
}

/** The repository, if the start of a name has all of it. */
function repositoryIn(start: Pieces): Pieces | undefined {
  const { repository } = splitName(spell(start));
  if (repository === '' || repository === spell(start)) return undefined;
  let left = repository.length;
  return start.flatMap((piece) => {
    const length = left;
    left -= spell([piece]).length;
    return length <= 0 ? [] : typeof piece === 'string' ? piece.slice(0, length) : slice(piece, 0, length);
  });
}

/**
 * Puts in the defaults of run-time parameters. Where one has none, the repository is left if it is known, and else
 * nothing: the image is chosen when the workload runs.
 */
export function withDefaults(pieces: Pieces, resource: Resource): Pieces | undefined {
  const done: Pieces = [];
  const todo: (Text | string | undefined)[] = [...pieces];
  let references = 0;
  while (todo.length > 0) {
    const piece = todo.shift();
    if (piece === undefined) return repositoryIn(done);
    const filled = typeof piece === 'string' || references === MAX_REFERENCES ? undefined : fillOne(piece, resource);
    if (filled) {
      references += 1;
      todo.unshift(...filled);
    } else {
      done.push(piece);
    }
  }
  return done;
}
