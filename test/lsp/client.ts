import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  type ClientCapabilities,
  type CodeAction,
  type CodeLens,
  createMessageConnection,
  type Diagnostic,
  type PublishDiagnosticsParams,
  Range,
} from 'vscode-languageserver/node';
import { BIN } from '../cli/run.ts';

interface Options {
  capabilities?: ClientCapabilities;
  flags?: string[];
  nodeFlags?: string[];
  /** Whether the root is given as the workspace. */
  hasFolder?: boolean;
}

/** An editor at the level of the protocol, talking to the built server. Files are named from `root`. */
export async function startEditor(root: string, options: Options = {}) {
  const { capabilities = {}, flags = [], nodeFlags = [], hasFolder = true } = options;
  const server = spawn(process.execPath, [...nodeFlags, BIN, 'lsp', '--offline', ...flags], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = new Promise((resolve) => server.once('exit', resolve));
  const connection = createMessageConnection(server.stdout, server.stdin);
  const published: PublishDiagnosticsParams[] = [];
  const messages: string[] = [];
  const versions = new Map<string, number>();
  let onPublished = () => {};
  connection.onNotification('textDocument/publishDiagnostics', (params: PublishDiagnosticsParams) => {
    published.push(params);
    onPublished();
  });
  for (const method of ['window/showMessage', 'window/logMessage'])
    connection.onNotification(method, ({ message }: { message: string }) => void messages.push(message));
  connection.listen();

  const uri = (name: string) => pathToFileURL(join(root, name)).href;
  const about = (name: string) => ({ textDocument: { uri: uri(name) } });
  const latest = (name: string) => published.findLast((params) => params.uri === uri(name));
  const lenses = (name: string) => connection.sendRequest<CodeLens[]>('textDocument/codeLens', about(name));
  const rootUri = hasFolder ? pathToFileURL(root).href : null;
  await connection.sendRequest('initialize', { processId: null, rootUri, capabilities });

  return {
    ...{ server, connection, published, messages, uri, about, lenses },
    open(name: string, text = readFileSync(join(root, name), 'utf8')) {
      versions.set(name, 1);
      const textDocument = { uri: uri(name), languageId: 'solidity', version: 1, text };
      return connection.sendNotification('textDocument/didOpen', { textDocument });
    },
    /** Without a range, replaces the whole text. */
    edit(name: string, text: string, range?: Range) {
      const version = (versions.get(name) ?? 0) + 1;
      versions.set(name, version);
      const textDocument = { uri: uri(name), version };
      return connection.sendNotification('textDocument/didChange', { textDocument, contentChanges: [{ range, text }] });
    },
    close: (name: string) => connection.sendNotification('textDocument/didClose', about(name)),
    /** The newest diagnostics, as soon as there are any for the present version. */
    async first(name: string): Promise<Diagnostic[]> {
      while (latest(name)?.version !== versions.get(name))
        await new Promise<void>((resolve) => (onPublished = resolve));
      return latest(name)?.diagnostics ?? [];
    },
    /** Lenses are answered only when the analysis is complete. */
    async settled(name: string): Promise<Diagnostic[]> {
      await lenses(name);
      return latest(name)?.diagnostics ?? [];
    },
    actions: (name: string, line: number) =>
      connection.sendRequest<CodeAction[]>('textDocument/codeAction', {
        ...about(name),
        range: Range.create(line, 0, line, 0),
        context: { diagnostics: [] },
      }),
    /** Returns the server's exit status. */
    async stop() {
      await connection.sendRequest('shutdown');
      await connection.sendNotification('exit');
      return exited.finally(() => connection.dispose());
    },
  };
}
