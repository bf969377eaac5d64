import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { describeError } from '../core/errors.ts';
import { printable } from '../report/printable.ts';
import { checkCommand } from './check.ts';
import { evaluateCommand } from './evaluate.ts';
import { EXIT } from './exit-status.ts';
import { fetchCommand } from './fetch.ts';
import { graphCommand } from './graph.ts';
import { lspCommand } from './lsp.ts';
import { measureCommand } from './measure.ts';
import { optimizeCommand } from './optimize.ts';
import { isClosedPipe } from './output.ts';
import { profileCommand } from './profile.ts';
import { rulesCommand } from './rules.ts';
import { scanCommand } from './scan.ts';
import { trainCommand } from './train.ts';
import { workerCommand } from './worker.ts';

const commands: Command[] = [
  checkCommand(),
  optimizeCommand(),
  profileCommand(),
  scanCommand(),
  measureCommand(),
  workerCommand(),
  fetchCommand(),
  graphCommand(),
  trainCommand(),
  evaluateCommand(),
  rulesCommand(),
  lspCommand(),
  // Each command's file is loaded on every start, so it imports its work only when it runs.
];

function fail(error: unknown): void {
  // Commander has printed its own message, or the help.
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.clean : EXIT.incomplete;
    return;
  }
  process.exitCode = EXIT.incomplete;
  if (isClosedPipe(error)) return;
  // By name, since each bundle has its own copy of the class.
  const isExpected = error instanceof Error && (error.name === 'InputError' || 'syscall' in error);
  const message = error instanceof Error ? error.message : describeError(error);
  process.stderr.write(`${isExpected ? 'error' : 'internal error'}: ${printable(message)}\n`);
}

// A reader that has seen enough, such as `head`, changes nothing about what was found.
process.stdout.on('error', (error) => isClosedPipe(error) || fail(error));
process.stderr.on('error', () => {});
process.on('uncaughtException', (error) => {
  fail(error);
  process.exit();
});

const program = new Command('solassay').description(manifest.description).version(manifest.version).exitOverride();
for (const command of commands) {
  program.addCommand(command.exitOverride(), { isDefault: command.name() === 'check' });
}
program.parseAsync().catch(fail);
