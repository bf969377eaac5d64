import {
  type CancellationToken,
  type ClientCapabilities,
  type Connection,
  MessageType,
  ShowMessageNotification,
  type TextDocuments,
  type WorkspaceEdit,
} from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { printable } from '../report/printable.ts';
import { offersFor } from './actions.ts';
import type { Scheduler } from './scheduler.ts';
import { type Verified, verify } from './verify.ts';
import type { Workspace } from './workspace.ts';

interface Session {
  connection: Connection;
  documents: TextDocuments<TextDocument>;
  workspace: Workspace;
  scheduler: Scheduler;
  offline: boolean;
}

/** The command that tests one finding's rewrite and has the editor make it. */
export class Applier {
  private running: AbortController | undefined;

  constructor(private readonly session: Session) {}

  /** Returns whether the edit was made. The user is told either way. */
  async run(uri: string, fingerprint: string, client: ClientCapabilities, token: CancellationToken): Promise<boolean> {
    const { connection, documents, workspace } = this.session;
    const tell = (type: MessageType, message: string) =>
      connection.sendNotification(ShowMessageNotification.type, { type, message: printable(message) });
    const refuse = (reason: string) => tell(MessageType.Warning, `Not applied: ${reason}.`).then(() => false);
    if (this.running) return refuse('another rewrite is being tested');

    const verified = await this.test(uri, fingerprint, token);
    if ('refusal' in verified) return refuse(verified.refusal.replace(/\.$/, ''));
    const changes = [...verified.edits].map(([path, edits]) => [workspace.uriOf(path), edits] as const);
    // With versions the editor refuses the edit if a key press has crossed it on the way.
    const edit: WorkspaceEdit = client.workspace?.workspaceEdit?.documentChanges
      ? {
          documentChanges: changes.map(([uri, edits]) => ({
            textDocument: { uri, version: documents.get(uri)?.version ?? null },
            edits,
          })),
        }
      : { changes: Object.fromEntries(changes) };
    const { applied, failureReason } = await connection.workspace.applyEdit({ label: 'Gas rewrite', edit });
    if (!applied) return refuse(failureReason ?? 'the editor refused the edit');
    await tell(MessageType.Info, `Applied, and ${verified.saving}`);
    return true;
  }

  stop(): void {
    this.running?.abort();
  }

  private async test(uri: string, fingerprint: string, token: CancellationToken): Promise<Verified> {
    const { connection, workspace, scheduler, offline } = this.session;
    const running = new AbortController();
    this.running = running;
    token.onCancellationRequested(() => running.abort());
    try {
      // The test reads the disk as it is now, so the rewrite must come from that too.
      workspace.refresh();
      scheduler.restart();
      const verdict = await scheduler.settled(uri);
      const finding = verdict?.findings.find((finding) => finding.fingerprint === fingerprint);
      if (!verdict || !finding) return { refusal: 'the finding is no longer there' };
      const offers = offersFor(verdict, finding) ?? `${finding.rule} has no rewrite`;
      if (typeof offers === 'string') return { refusal: offers };

      const progress = await connection.window.createWorkDoneProgress();
      progress.token.onCancellationRequested(() => running.abort());
      progress.begin('Testing the rewrite', undefined, undefined, true);
      const onProgress = (message: string) => progress.report(printable(message));
      return await verify(offers, verdict.subject, workspace, { offline, signal: running.signal, onProgress }).finally(
        () => progress.done(),
      );
    } finally {
      this.running = undefined;
    }
  }
}
