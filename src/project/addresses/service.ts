import { unescape as unescapeUrl } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { textAt } from '../json.ts';

/** `passing`: worth asking again at once. `request`: this request failed. `lasting`: every request would. */
export type FaultKind = 'passing' | 'request' | 'lasting';

/** Its message holds no key and no URL. */
export class ServiceError extends Error {
  override readonly name = 'ServiceError';

  constructor(
    message: string,
    readonly kind: FaultKind,
  ) {
    super(message);
  }
}

interface Request {
  path?: string;
  query?: Record<string, string>;
  /** Makes it a POST. */
  body?: object;
}

const ATTEMPTS = 5;
const TIMEOUT_SECONDS = 60;
const LONGEST_WAIT_SECONDS = 120;
const LONGEST_QUOTE = 200;
/** Shorter parts of a path, such as `v2` or `server`, are no keys. */
const SHORTEST_KEY = 8;
/** A key may also stand as part of a host or as a parameter's name, where ordinary words are longer. */
const SHORTEST_KEY_AS_NAME = 16;

/** One JSON service over HTTP: paced, retried, and worded so that no key can reach a message. */
export class Service {
  private readonly url: URL;
  private readonly headers: Record<string, string> = { accept: 'application/json', 'user-agent': 'solassay' };
  private readonly secrets: string[];
  private readonly interval: number;
  private nextRequest = 0;
  private lastingFault: ServiceError | undefined;

  /** `rate` is in requests a second. */
  constructor(
    readonly name: string,
    url: string,
    rate: number,
    key?: string,
  ) {
    const parsed = URL.parse(url);
    if (!parsed?.protocol.match(/^https?:$/))
      throw new InputError(`the URL of ${name} must start with http:// or https://`);
    const { username, password, hostname, pathname, searchParams } = parsed;
    const parts = [username, ...pathname.split('/'), ...searchParams.values()].filter(
      (part) => part.length >= SHORTEST_KEY,
    );
    parts.push(
      ...[...hostname.split('.'), ...searchParams.keys()].filter((name) => name.length >= SHORTEST_KEY_AS_NAME),
    );
    if (username || password) {
      // `fetch` refuses a URL with credentials, and quotes it.
      const credentials = Buffer.from(unescapeUrl(`${username}:${password}`)).toString('base64');
      this.headers.authorization = `Basic ${credentials}`;
      parts.push(password, credentials);
      parsed.username = parsed.password = '';
    }
    this.secrets = [...parts, key ?? '']
      .filter(Boolean)
      .flatMap((part) => [part, unescapeUrl(part), encodeURIComponent(part)]);
    this.url = parsed;
    // A little slower than the limit, since requests do not arrive as evenly as they leave.
    this.interval = 1050 / rate;
  }

  /** `words` follow the service's name, and may quote its answer. */
  fault(kind: FaultKind, words: string): ServiceError {
    const safe = this.secrets.reduce((text, secret) => text.replaceAll(secret, '***'), words);
    return new ServiceError(`${this.name} ${safe.slice(0, LONGEST_QUOTE)}`, kind);
  }

  /** `read` makes sense of the answer, or throws a `fault`. */
  async ask<Answer>(request: Request, read: (json: unknown, status: number) => Answer): Promise<Answer> {
    for (let attempt = 1; ; attempt++) {
      if (this.lastingFault) throw this.lastingFault;
      const start = Math.max(this.nextRequest, performance.now());
      this.nextRequest = start + this.interval;
      await sleep(Math.ceil(start - performance.now()));
      try {
        return read(...(await this.send(request)));
      } catch (error) {
        if (error instanceof ServiceError && error.kind === 'lasting') this.lastingFault = error;
        if (!(error instanceof ServiceError) || error.kind !== 'passing' || attempt === ATTEMPTS) throw error;
        this.holdBack(this.interval * 2 ** attempt);
      }
    }
  }

  private holdBack(milliseconds: number): void {
    this.nextRequest = Math.max(this.nextRequest, performance.now() + milliseconds);
  }

  private async send(request: Request): Promise<[json: unknown, status: number]> {
    const { response, text } = await this.exchange(request).catch((error) => {
      throw error instanceof ServiceError ? error : this.networkFault(error);
    });
    const { status } = response;
    if (status === 429 || status >= 500) {
      const after = response.headers.get('retry-after') ?? '0';
      const seconds = /^\d+$/.test(after) ? Number(after) : (Date.parse(after) - Date.now()) / 1000 || 0;
      if (seconds > LONGEST_WAIT_SECONDS) throw this.fault('lasting', `asks to wait for ${Math.ceil(seconds)} seconds`);
      this.holdBack(seconds * 1000);
      throw this.fault('passing', status === 429 ? 'limits the rate (HTTP 429)' : `failed with HTTP ${status}`);
    }
    if (status >= 300 && status < 400)
      throw this.fault('lasting', `redirects (HTTP ${status}); give the URL that it moved to`);
    if (status === 401 || status === 403) throw this.fault('lasting', `refuses access (HTTP ${status})`);
    try {
      return [JSON.parse(text), status];
    } catch {
      const what = /^\s*</.test(text) ? 'a web page' : 'text';
      throw this.fault(
        status === 200 ? 'passing' : 'request',
        `answered with ${what} in place of JSON (HTTP ${status})`,
      );
    }
  }

  private async exchange({ path, query = {}, body }: Request): Promise<{ response: Response; text: string }> {
    const url = new URL(this.url);
    if (path) url.pathname = url.pathname.replace(/\/$/, '') + path;
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    const response = await fetch(url, {
      method: body ? 'POST' : 'GET',
      headers: { ...this.headers, ...(body && { 'content-type': 'application/json' }) },
      body: body && JSON.stringify(body),
      // Only hosts that the user chose are contacted.
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000),
    });
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of response.body ?? []) {
      bytes += chunk.length;
      if (bytes > LIMITS.recordBytes)
        throw this.fault('request', `sent more than ${LIMITS.recordBytes / 2 ** 20} MiB, the limit for one record`);
      chunks.push(chunk);
    }
    return { response, text: new TextDecoder().decode(Buffer.concat(chunks)) };
  }

  /** Only the code is shown, because the message may hold the host, and some providers put the key there. */
  private networkFault(error: unknown): ServiceError {
    if (error instanceof Error && error.name === 'TimeoutError')
      return this.fault('request', `gave no answer in ${TIMEOUT_SECONDS} seconds`);
    const code = textAt(error, 'cause', 'code') ?? 'no connection';
    return this.fault(/ECONNREFUSED|ENOTFOUND|CERT/.test(code) ? 'lasting' : 'passing', `cannot be reached (${code})`);
  }
}
