import { Queue, type RedisOptions } from 'bullmq';
import { Redis } from 'ioredis';
import { describeError, InputError } from '../../core/errors.ts';

export const PREFIX = 'solassay';
/** The ids of all runs that have keys. */
export const RUNS = `${PREFIX}:runs`;
/** In place of the offer of a run that is ending. */
export const ENDING = '';

/** A run has a BullMQ queue named by its id, and these beside it. */
export function keysOf(run: string) {
  return {
    /** It expires when the run has been silent for its lease. */
    offer: `${PREFIX}:${run}:offer`,
    workers: `${PREFIX}:${run}:workers`,
    /** BullMQ would keep a job's return value in its event stream, or else beside the job's data. */
    answers: `${PREFIX}:${run}:answers`,
  };
}

/** A Redis server. Commands fail at once while it is away, and their senders try again. */
export class Store {
  /** The URL without its user and password. */
  readonly name: string;
  readonly redis: Redis;
  /** For BullMQ's own connections. */
  readonly connection: RedisOptions;
  private readonly secret: string | undefined;
  private fault: unknown;

  private constructor(url: string, password: string | undefined) {
    const parsed = parse(url);
    this.name = parsed.name;
    this.secret = parsed.password || password;
    const retryStrategy = (attempt: number) => Math.min(100 * attempt, 2000);
    const shared = { username: parsed.username, password: this.secret, retryStrategy, disconnectTimeout: 100 };
    this.connection = { ...shared, url: this.name };
    this.redis = new Redis(this.name, {
      ...shared,
      lazyConnect: true,
      enableOfflineQueue: false,
      maxRetriesPerRequest: 0,
      autoResendUnfulfilledCommands: false,
      socketTimeout: 30_000,
    });
    this.redis.on('error', (error) => (this.fault = error));
  }

  static async open(url: string, password: string | undefined): Promise<Store> {
    const store = new Store(url, password);
    try {
      await store.redis.connect();
      // A database that cannot be selected is only reported.
      if (store.fault) throw store.fault;
      await store.redis.ping();
      return store;
    } catch (error) {
      throw store.giveUp(error);
    }
  }

  /** Disconnects. The result has no `cause`, since ioredis's errors hold the command that carried the password. */
  giveUp(error: unknown): InputError {
    const message = this.explain(error);
    this.redis.disconnect();
    return new InputError(message);
  }

  explain(error: unknown): string {
    const cause = this.redis.status === 'ready' ? error : (this.fault ?? 'the connection was closed');
    // A name with several addresses fails with one error for each.
    const words = describeError(cause instanceof AggregateError ? cause.errors[0] : cause);
    return `cannot use Redis at ${this.name}: ${this.secret ? words.replaceAll(this.secret, '***') : words}`;
  }

  queue(run: string, options = {}): Queue {
    // The same errors reach the sender of the command.
    return new Queue(run, { connection: this.redis, prefix: PREFIX, ...options }).on('error', () => {});
  }

  /** The offers of the live runs by id, and the runs whose lease is over. `known` ones count even if Redis lost them. */
  async runs(known: Iterable<string> = []): Promise<{ live: Map<string, string>; dead: string[] }> {
    const ids = [...new Set([...(await this.redis.smembers(RUNS)), ...known])].filter((id) => /^[\w-]+$/.test(id));
    const offers = ids.length > 0 ? await this.redis.mget(ids.map((id) => keysOf(id).offer)) : [];
    return {
      live: new Map(ids.flatMap((id, index) => (offers[index] ? [[id, offers[index]]] : []))),
      dead: ids.filter((_, index) => offers[index] === null),
    };
  }

  async remove(run: string): Promise<void> {
    const queue = this.queue(run, { skipMetasUpdate: true, skipVersionCheck: true });
    try {
      await queue.obliterate({ force: true });
    } catch (error) {
      // Another process has just removed it.
      if (!describeError(error).includes('non-paused')) throw error;
    } finally {
      await queue.close();
    }
    await this.redis
      .multi()
      .del(Object.values(keysOf(run)))
      .srem(RUNS, run)
      .exec();
  }
}

/** The message never repeats the URL: in a malformed one, the password may be anywhere. */
function parse(text: string): { name: string; username: string; password: string } {
  try {
    const { protocol, username, password, host, pathname, search, hash } = new URL(text);
    if (/^rediss?:$/.test(protocol) && host && /^(?:\/\d*)?$/.test(pathname) && !search && !hash) {
      const name = `${protocol}//${host}${pathname}`;
      return { name, username: decodeURIComponent(username), password: decodeURIComponent(password) };
    }
  } catch {
    // Refused below.
  }
  throw new InputError('the queue must be a URL such as redis://user:password@host:6379/0, with signs percent-encoded');
}
