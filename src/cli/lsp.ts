import { Command } from 'commander';
import { repeated } from './options.ts';

interface LspFlags {
  info: boolean;
  offline: boolean;
  rules?: string[];
}

export function lspCommand(): Command {
  return new Command('lsp')
    .description('serve an editor through the Language Server Protocol, on standard input and output')
    .option('--info', 'also show findings of severity info', false)
    .option('--rules <module>', 'also run the rules in this JavaScript module (repeatable)', repeated)
    .option('--offline', 'never fetch a compiler to test a rewrite', false)
    .option('--stdio', 'changes nothing; some editors always pass it')
    .action(run);
}

async function run({ info, offline, rules = [] }: LspFlags): Promise<void> {
  const [{ Console }, { createConnection }, { loadRules }, { serve }] = await Promise.all([
    import('node:console'),
    import('vscode-languageserver/node'),
    import('../rules/load.ts'),
    import('../lsp/server.ts'),
  ]);
  // A user's rule may print, and standard output belongs to the protocol.
  globalThis.console = new Console(process.stderr);
  const options = { info, offline, rules: await loadRules(rules) };
  serve(createConnection(process.stdin, process.stdout), options);
}
