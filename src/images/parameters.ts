import type { Path } from '../model/place.ts';
import type { Resource } from '../model/resource.ts';
import { type Pieces, spell } from './assemble.ts';
import { splitName } from './name.ts';
import { namedValue } from './settings.ts';
import { children, descend, lineage, type Site, slice, type Text, textAt } from './site.ts';

/** A kind of reference that is filled in on the cluster, and where its default is declared. */
interface Parameter {
  /** The first group that matches is the parameter's name. */
  reference: RegExp;
  /** Lists of `{ name, value }` or `{ name, default }`, from any mapping above the reference. */
  lists?: Path[];
  /** The API groups that know the form, where a pipeline's placeholder can look the same. */
  groups?: RegExp;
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
  { reference: /\{\{[^{}]*\}\}/, groups: /kyverno\.io$/ },
  { reference: /\$\{(?:trialParameters|schema)\.[^{}]+\}/ },
  // OpenShift templates
  {
    reference: /\$\{\{?(\w+)\}\}?/,
    lists: [['parameters']],
    groups: /^(?:template\.openshift\.io)?$/,
    onlyDeclared: true,
  },
];

/** The kubelet expands these in a container's arguments and variables, but not in its image. */
const VARIABLE: Parameter = { reference: /\$\(([\w.-]+)\)/, lists: [['env']], onlyDeclared: true };
const MAX_REFERENCES = 16;

function declarationOf(name: string | undefined, { lists = [] }: Parameter, from: Site): Site | undefined {
  return lineage(from)
    .flatMap((above) => lists.flatMap((path) => children(descend(above, ...path))))
    .find((item) => textAt(item, 'name') === name && !lineage(from).includes(item));
}

/** Splits a text around its first reference. A reference with no default becomes `undefined`. */
function fillOne(text: Text, resource: Resource): (Text | undefined)[] | undefined {
  const expandable = lineage(text).some(({ key }) => key === 'env' || key === 'args' || key === 'command');
  for (const parameter of expandable ? [...PARAMETERS, VARIABLE] : PARAMETERS) {
    const match = parameter.groups?.test(resource.group) === false ? null : parameter.reference.exec(text.value);
    if (!match) continue;
    const declaration = declarationOf(match[1] ?? match[2], parameter, text);
    if (!declaration && parameter.onlyDeclared) continue;
    const value = declaration && namedValue(declaration)?.text;
    const around = [
      slice(text, 0, match.index),
      value?.value ? value : undefined,
      slice(text, match.index + match[0].length),
    ];
    return around.filter((piece) => piece?.value !== '');
  }
  return undefined;
}

/**
 * Puts in the defaults of run-time parameters. With one that has none, what is left is the repository if that is
 * complete, and else nothing: the image is chosen when the workload runs.
 */
export function withDefaults(pieces: Pieces, resource: Resource): Pieces | undefined {
  const done: Pieces = [];
  const todo: (Text | string | undefined)[] = [...pieces];
  for (let budget = MAX_REFERENCES; todo.length > 0;) {
    const piece = todo.shift();
    if (piece === undefined || budget === 0) return repositoryOf(done);
    const filled = typeof piece !== 'string' && /[${]/.test(piece.value) ? fillOne(piece, resource) : undefined;
    if (filled) [budget] = [budget - 1, todo.unshift(...filled)];
    else done.push(piece);
  }
  return done;
}

function repositoryOf(start: Pieces): Pieces | undefined {
  const { repository } = splitName(spell(start));
  if (repository === spell(start)) return undefined;
  let left = repository.length;
  return start.flatMap((piece) => {
    const length = Math.max(left, 0);
    left -= spell([piece]).length;
    return length === 0 ? [] : typeof piece === 'string' ? piece.slice(0, length) : slice(piece, 0, length);
  });
}
