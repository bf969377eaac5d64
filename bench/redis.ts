import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';

/** A `redis-server` from the path, on a free local port and with a folder of its own. */
export class RedisServer {
  readonly url: string;
  private readonly folder = mkdtempSync(join(tmpdir(), 'solassay-redis-'));
  private child: ChildProcess | undefined;

  private constructor(
    readonly port: number,
    private readonly password: string,
    private readonly settings: string[],
  ) {
    this.url = `redis://:${encodeURIComponent(password)}@127.0.0.1:${port}`;
  }

  static async launch(password: string, ...settings: string[]): Promise<RedisServer> {
    const probe = createServer().listen(0, '127.0.0.1');
    await once(probe, 'listening');
    const server = new RedisServer((probe.address() as AddressInfo).port, password, settings);
    await once(probe.close(), 'close');
    await server.start();
    return server;
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  /** Also after `kill`, with whatever the server had saved. */
  async start(): Promise<void> {
    const place = ['--bind', '127.0.0.1', '--port', `${this.port}`, '--dir', this.folder];
    const child = spawn('redis-server', [...place, '--requirepass', this.password, '--save', '', ...this.settings]);
    this.child = child;
    let log = '';
    await new Promise((resolve, reject) => {
      child.on('error', reject).on('exit', () => reject(new Error(`redis-server ended: ${log}`)));
      child.stdout.on('data', (text) => {
        log += text;
        if (log.includes('Ready to accept connections')) resolve(undefined);
      });
    });
  }

  async ask(command: string, ...args: string[]): Promise<unknown> {
    const client = new Redis(this.url, { disableClientInfo: true });
    return client.call(command, ...args).finally(() => client.disconnect());
  }

  async kill(): Promise<void> {
    if (this.child?.kill('SIGKILL')) await once(this.child, 'exit');
  }

  async remove(): Promise<void> {
    await this.kill();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
