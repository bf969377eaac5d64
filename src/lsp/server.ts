import {
  type ClientCapabilities,
  CodeActionKind,
  CodeLensRefreshRequest,
  type Connection,
  DidChangeWatchedFilesNotification,
  ErrorCodes,
  type FileSystemWatcher,
  LSPErrorCodes,
  MarkupKind,
  ResponseError,
  type ServerCapabilities,
  TextDocumentSyncKind,
  TextDocuments,
  WatchKind,
} from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import manifest from '../../package.json' with { type: 'json' };
import { describeError } from '../core/errors.ts';
import { CONFIGURATION_FILES } from '../project/configuration.ts';
import { isSourceName } from '../project/disk.ts';
import { HARDHAT_FILES } from '../project/hardhat.ts';
import { ALL_RULES } from '../rules/index.ts';
import { actionsAt, VERIFY_COMMAND } from './actions.ts';
import { Applier } from './apply.ts';
import { diagnosticsOf } from './diagnostics.ts';
import { hoverAt } from './hover.ts';
import { lensesOf } from './lenses.ts';
import type { ReviewOptions } from './review.ts';
import { type OpenFile, Scheduler } from './scheduler.ts';
import { pathOf, Workspace } from './workspace.ts';

export interface ServerOptions extends ReviewOptions {
  /** Forbids fetching a compiler to test a rewrite. */
  offline: boolean;
}

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  hoverProvider: true,
  codeLensProvider: { resolveProvider: false },
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
  executeCommandProvider: { commands: [VERIFY_COMMAND] },
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

const SETTINGS = [...CONFIGURATION_FILES, ...HARDHAT_FILES, 'foundry.toml', 'remappings.txt', 'package.json'];
const WATCHERS: FileSystemWatcher[] = [
  { globPattern: `**/{*.sol,*baseline*,${SETTINGS}}` },
  // A folder that is moved or removed may be told of without its files.
  { globPattern: '**/*', kind: WatchKind.Create | WatchKind.Delete },
];

/** Answers an editor on `connection` until it says to exit. */
export function serve(connection: Connection, options: ServerOptions): void {
  const rules = [...ALL_RULES, ...options.rules];
  const documents = new TextDocuments(TextDocument);
  const workspace = new Workspace(rules);
  /** What the editor was last sent for each file, as JSON. */
  const sent = { diagnostics: new Map<string, string>(), lenses: new Map<string, string>() };
  let client: ClientCapabilities = {};

  const onError = (error: unknown) => connection.console.error(describeError(error));
  const onVerdict = ({ uri, verdict }: OpenFile, isSettled: boolean) => {
    const params = {
      uri,
      version: documents.get(uri)?.version,
      diagnostics: verdict ? diagnosticsOf(verdict, workspace) : [],
    };
    const text = JSON.stringify(params);
    if (text !== sent.diagnostics.get(uri)) connection.sendDiagnostics(params).catch(onError);
    sent.diagnostics.set(uri, text);
    // The editor asks for the edited file's lenses by itself, but cannot know of another file's effect.
    const lenses = isSettled ? sent.lenses.get(uri) : undefined;
    if (lenses === undefined || lenses === JSON.stringify(verdict ? lensesOf(verdict) : [])) return;
    sent.lenses.delete(uri);
    if (client.workspace?.codeLens?.refreshSupport) connection.sendRequest(CodeLensRefreshRequest.type).catch(onError);
  };
  const scheduler = new Scheduler(workspace, options, { onVerdict, onError });
  const applier = new Applier({ connection, documents, workspace, scheduler, offline: options.offline });
  const refresh = () => {
    workspace.refresh();
    scheduler.restart();
  };

  connection.onInitialize(({ capabilities, workspaceFolders, rootUri }) => {
    client = capabilities;
    workspace.changeFolders(workspaceFolders ?? (rootUri ? [{ uri: rootUri }] : []));
    return { capabilities: CAPABILITIES, serverInfo: { name: manifest.name, version: manifest.version } };
  });
  connection.onInitialized(() => {
    if (client.workspace?.didChangeWatchedFiles?.dynamicRegistration)
      connection.client.register(DidChangeWatchedFilesNotification.type, { watchers: WATCHERS }).catch(onError);
    if (!client.workspace?.workspaceFolders) return;
    connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
      workspace.changeFolders(added, removed);
      refresh();
    });
  });
  connection.onShutdown(() => applier.stop());
  connection.onDidChangeWatchedFiles(refresh);

  // Not every editor watches files, so the disk is also read again whenever one is opened, saved or closed.
  documents.onDidSave(refresh);
  documents.onDidChangeContent(({ document }) => {
    const { uri } = document;
    const isOpen = scheduler.get(uri) !== undefined;
    const path = scheduler.get(uri)?.path ?? pathOf(uri);
    if (path === undefined || !isSourceName(path)) return;
    workspace.edit(path, uri, document.getText());
    sent.lenses.delete(uri);
    if (isOpen) return scheduler.edit(uri);
    workspace.refresh();
    scheduler.open(uri, path);
  });
  documents.onDidClose(({ document: { uri } }) => {
    const file = scheduler.get(uri);
    if (!file) return;
    workspace.close(file.path);
    workspace.refresh();
    scheduler.close(uri);
    sent.diagnostics.delete(uri);
    sent.lenses.delete(uri);
    connection.sendDiagnostics({ uri, diagnostics: [] }).catch(onError);
  });

  connection.onHover(({ textDocument: { uri }, position }) => {
    const verdict = scheduler.get(uri)?.verdict;
    const isMarkdown = client.textDocument?.hover?.contentFormat?.includes(MarkupKind.Markdown) ?? false;
    return verdict ? hoverAt(verdict, position, rules, isMarkdown) : null;
  });
  connection.onCodeLens(async ({ textDocument: { uri } }, token) => {
    const verdict = await scheduler.settled(uri);
    if (token.isCancellationRequested) return new ResponseError(LSPErrorCodes.RequestCancelled, 'cancelled');
    const lenses = verdict ? lensesOf(verdict) : [];
    if (scheduler.get(uri)) sent.lenses.set(uri, JSON.stringify(lenses));
    return lenses;
  });
  connection.onCodeAction(async ({ textDocument: { uri }, range }, token) => {
    const version = documents.get(uri)?.version;
    const verdict = await scheduler.settled(uri);
    const document = documents.get(uri);
    if (token.isCancellationRequested) return new ResponseError(LSPErrorCodes.RequestCancelled, 'cancelled');
    if (document?.version !== version) return new ResponseError(LSPErrorCodes.ContentModified, 'the text changed');
    const lineEnd = /\r\n?|\n/.exec(document?.getText() ?? '')?.[0] ?? '\n';
    const showsDisabled = client.textDocument?.codeAction?.disabledSupport ?? false;
    return verdict ? actionsAt(verdict, { uri, range, lineEnd, showsDisabled }, workspace) : [];
  });
  connection.onExecuteCommand(({ command, arguments: [uri, fingerprint] = [] }, token) => {
    if (command === VERIFY_COMMAND && typeof uri === 'string' && typeof fingerprint === 'string')
      return applier.run(uri, fingerprint, client, token);
    return new ResponseError(
      ErrorCodes.InvalidParams,
      `the command is ${VERIFY_COMMAND}, with a URI and a fingerprint`,
    );
  });

  documents.listen(connection);
  connection.listen();
}
