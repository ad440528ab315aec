import { version } from '../../package.json';
import { NoVerdict } from '../system/errors.ts';
import { nearest } from '../system/nearest.ts';
import { lookAhead } from '../targets/look-ahead.ts';
import { type Arguments, type OptionName, readArguments } from './arguments.ts';
import { HELP } from './help.ts';
import { print } from './terminal.ts';

interface Command {
  /** Besides `--config` and `--offline`, which all take. */
  options: OptionName[];
  /** Gives the exit code. */
  run(args: Arguments): Promise<number>;
}

const COMMANDS: Record<string, Command> = {
  check: {
    options: ['base', 'format', 'allow', 'fail-on', 'policy-from', 'verify', 'shard', 'tracked'],
    run: async (args) => (await import('./check.ts')).checkCommand(args),
  },
  merge: { options: ['format', 'fail-on'], run: async (args) => (await import('./check.ts')).mergeCommand(args) },
  images: {
    options: ['base', 'format', 'allow', 'verify'],
    run: async (args) => (await import('./images.ts')).imagesCommand(args),
  },
  explain: { options: ['allow', 'verify'], run: async (args) => (await import('./explain.ts')).explainCommand(args) },
  fix: { options: ['allow', 'dry-run'], run: async (args) => (await import('./fix.ts')).fixCommand(args) },
  init: { options: [], run: async (args) => (await import('./init.ts')).initCommand(args) },
  fetch: { options: ['base'], run: async (args) => (await import('./fetch.ts')).fetchCommand(args) },
};

function commandNamed(name: string | undefined): Command {
  if (name === undefined) throw new NoVerdict(`Name a command.\n\n${HELP}`);
  if (Object.hasOwn(COMMANDS, name)) return COMMANDS[name]!;
  const guess = nearest(name, Object.keys(COMMANDS));
  throw new NoVerdict(
    `There is no command "${name}". ${guess ? `Did you mean "${guess}"?` : 'See "imagegate --help".'}`,
  );
}

export async function runCommand(argv: string[]): Promise<number> {
  const {
    values,
    positionals: [name, ...positionals],
  } = readArguments(argv);
  if (values.help || values.version || name === 'help') {
    print(values.version ? `${version}\n` : HELP);
    return 0;
  }
  const { options, run } = commandNamed(name);
  const foreign = Object.keys(values).find((option) => !['config', 'offline', ...options].includes(option));
  if (foreign) throw new NoVerdict(`"${name}" does not take --${foreign}. See "imagegate --help".`);
  if (name !== 'merge' && !positionals.includes('-')) await lookAhead(process.cwd());
  return run({ values, positionals });
}
