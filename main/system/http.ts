import querystring from 'node:querystring';
import { errorText } from '../base/text.ts';
import { HOUR, SECOND } from '../base/time.ts';
import type { SendResult } from '../core/model/inputs.ts';
import { fetchByAnyRoute, ProxyRefusal } from './proxy.ts';

/** Longer than Node's own 10 s for connecting, so that a dead network shows as "never sent". */
const TIME_LIMIT = 15 * SECOND;
const REPLY_LIMIT = 1024 * 1024;
const NEVER_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_\w+|ENET(UNREACH|DOWN)|EHOST(UNREACH|DOWN)|EADDRNOTAVAIL|UND_ERR_CONNECT_TIMEOUT|ERR_(SSL|TLS)_\w+|\w*CERT\w*|UNABLE_TO_\w+)$/;

export type SendFailure = Exclude<SendResult, { status: 'delivered' }>;

/** A request that did not succeed, and whether trying again could help. */
export class ServiceError extends Error {
  constructor(
    readonly result: SendFailure,
    readonly wasAnswered = true,
  ) {
    super(result.detail);
  }
}

export interface Request {
  method?: 'GET' | 'POST' | 'DELETE';
  headers?: Record<string, string>;
  /** Sent as a bearer token. */
  token?: string | undefined;
  json?: unknown;
  form?: Record<string, string>;
  timeoutMs?: number;
  signal?: AbortSignal | undefined;
  /** Gets each line of a 2xx reply as it arrives. */
  onLine?: (line: string) => void;
  /** For a stream: once it has begun, the time limit is on each silence and not on the whole. */
  longestSilenceMs?: number;
  /** Reads a refusal in the service's own terms, where they differ from HTTP's. */
  refusal?: (reply: Reply) => SendFailure | undefined;
}

export interface Reply {
  status: number;
  text: string;
  /** Null if the text is no JSON object. */
  json: Record<string, unknown> | null;
  retryAfterSeconds: number | null;
}

/** One try at one request. Returns a 2xx reply, or throws a `ServiceError` that never holds the address. */
export async function request(address: string, options: Request = {}): Promise<Reply> {
  const { timeoutMs = TIME_LIMIT, longestSilenceMs, signal, onLine } = options;
  const [url, init] = prepare(address, options);
  const over = new AbortController();
  const stop = (): void => over.abort('it was called off');
  const allow = (limit: number) => setTimeout(() => over.abort(`no answer in ${limit / SECOND} s`), limit);
  let timer = allow(timeoutMs);
  let proxyError: unknown;
  signal?.addEventListener('abort', stop);
  if (signal?.aborted) stop();
  try {
    // Following a redirect would turn the POST into a GET that succeeds and pages nobody.
    const outgoing = { ...init, redirect: 'manual', signal: over.signal } as const;
    const response = await fetchByAnyRoute(url, outgoing, (error) => (proxyError = error));
    const text = await readBody(response, (line) => {
      if (!response.ok) return;
      if (longestSilenceMs) {
        clearTimeout(timer);
        timer = allow(longestSilenceMs);
      }
      onLine?.(line);
    });
    const reply = { status: response.status, text, json: parseJson(text), retryAfterSeconds: retryAfterOf(response) };
    if (response.ok) return reply;
    throw new ServiceError(options.refusal?.(reply) ?? refusalOf(reply));
  } catch (error) {
    if (error instanceof ServiceError) throw error;
    if (error instanceof ProxyRefusal) throw new ServiceError({ status: 'retry', detail: error.message });
    if (over.signal.aborted) throw new ServiceError({ status: 'unknown', detail: over.signal.reason }, false);
    throw new ServiceError(connectionFailure(error, proxyError), false);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', stop);
    over.abort();
  }
}

/** A reply's JSON, which must have one of `keys`. A proxy or a hotel's login page answers 200 too. */
export function jsonOf(reply: Pick<Reply, 'status' | 'json'>, ...keys: string[]): Record<string, unknown> {
  const { json } = reply;
  if (!json) throw wrongReply(reply, 'JSON');
  const isForeign = keys.length > 0 && Object.keys(json).length > 0 && !keys.some((key) => key in json);
  if (isForeign) throw wrongReply(reply, "the service's own");
  return json;
}

export function wrongReply({ status }: Pick<Reply, 'status'>, expected: string): ServiceError {
  return new ServiceError({ status: 'retry', detail: `the reply (HTTP ${status}) is not ${expected}` });
}

/** Joins a path to a server's address, which people give with or without a trailing slash or the path itself. */
export function endpoint(server: string, path: string, known = path): string {
  const base = server.replace(/\/+$/, '');
  const prefixes = [...known.matchAll(/\/[^/]+/g)].map((part) => known.slice(0, part.index + part[0].length));
  const given = prefixes.findLast((prefix) => base.endsWith(prefix) && !base.endsWith(`/${prefix}`)) ?? '';
  return base.slice(0, base.length - given.length) + path;
}

export function describeRefusal({ status, text, json }: Reply): string {
  const said = json ? (json.errors ?? json.description ?? json.error ?? json.message ?? json.msg ?? '') : text;
  const words = typeof said === 'string' ? said : JSON.stringify(said);
  const isRedirect = status >= 300 && status < 400;
  const hint =
    status === 401 || status === 403 ? ', not authorised' : isRedirect ? ', a redirect: use the final address' : '';
  return `HTTP ${status}${hint}${words && !words.trimStart().startsWith('<') ? `: ${words}` : ''}`;
}

function prepare(address: string, { method, headers, token, json, form }: Request): [URL, RequestInit] {
  if (!URL.canParse(address) || !/^https?:/i.test(address)) {
    throw new ServiceError({ status: 'failed', detail: 'the address is not a valid http:// or https:// URL' });
  }
  const url = new URL(address);
  const all = { ...headers };
  const login = loginOf(url);
  if (login) all.authorization = `Basic ${login.basic}`;
  url.username = '';
  url.password = '';
  if (token) all.authorization = bearer(token);
  if (json !== undefined) all['content-type'] = 'application/json';
  const body = json !== undefined ? JSON.stringify(json) : form ? new URLSearchParams(form) : null;
  return [url, { method: method ?? (body === null ? 'GET' : 'POST'), headers: all, body }];
}

/** The `user:password@` of an address, and the value that basic authentication makes of it. */
export function loginOf({ username, password }: URL): { user: string; password: string; basic: string } | null {
  if (!username && !password) return null;
  const login = { user: querystring.unescape(username), password: querystring.unescape(password) };
  return { ...login, basic: Buffer.from(`${login.user}:${login.password}`).toString('base64') };
}

/** The header for a token, which some services show with the prefix already on. */
export function bearer(token: string): string {
  return `Bearer ${token.replace(/^Bearer\s+/i, '')}`;
}

async function readBody(response: Response, onLine: (line: string) => void): Promise<string> {
  let text = '';
  let unfinished = '';
  let size = 0;
  for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    size += Buffer.byteLength(chunk);
    if (size > REPLY_LIMIT)
      throw new ServiceError({ status: 'unknown', detail: 'the reply is larger than the limit of 1 MB' });
    text += chunk;
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines) onLine(line);
  }
  onLine(unfinished);
  return text;
}

export function parseJson(text: string): Record<string, unknown> | null {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' ? (value as Record<string, unknown> | null) : null;
  } catch {
    return null;
  }
}

function retryAfterOf({ headers }: Response): number | null {
  const value = headers.get('retry-after') ?? '';
  return Number(value) || (Date.parse(value) - Date.now()) / SECOND || null;
}

function refusalOf(reply: Reply): SendFailure {
  const detail = describeRefusal(reply);
  // A gateway that gave up waiting may still have passed the request on.
  if (reply.status === 504) return { status: 'unknown', detail };
  if (reply.status < 500 && reply.status !== 408 && reply.status !== 429) return { status: 'failed', detail };
  return retryIn(detail, reply.retryAfterSeconds ?? 0);
}

/** The wait that a service asks for, up to an hour: a page is no use in the morning. */
export function retryIn(detail: string, seconds: number): SendFailure {
  return { status: 'retry', detail, retryAfterMs: seconds > 0 ? Math.min(Math.ceil(seconds * SECOND), HOUR) : 0 };
}

type FetchError = { cause?: { code?: string; message?: string; errors?: { code?: string }[] } };

function codeOf(error: unknown): string | undefined {
  const cause = (error as FetchError | undefined)?.cause;
  return cause?.code ?? cause?.errors?.[0]?.code;
}

function connectionFailure(error: unknown, proxyError: unknown): SendFailure {
  const { cause } = error as FetchError;
  const [code, proxyCode = ''] = [codeOf(error), codeOf(proxyError)];
  // Where only the proxy leads out, its failure is the one to mend, such as a certificate that is not trusted.
  const saysWhy = NEVER_CONNECTED.test(proxyCode) || proxyCode.startsWith('HTTP');
  const orByProxy = saysWhy && proxyCode !== code ? `, nor by the proxy (${proxyCode})` : '';
  if (code === undefined && !cause?.message?.includes('closed')) {
    return { status: 'failed', detail: `the request could not be made: ${cause?.message ?? errorText(error)}` };
  }
  // Several errors mean that each of the host's addresses was tried, and none connected.
  return NEVER_CONNECTED.test(code ?? '') || cause?.errors
    ? { status: 'retry', detail: `cannot connect (${code})${orByProxy}` }
    : { status: 'unknown', detail: `the connection broke (${code ?? 'closed'})` };
}
