import type { SendResult } from '../core/inputs.ts';
import { errorText } from '../core/text.ts';
import { HOUR, SECOND } from '../core/time.ts';

/** Longer than Node's own 10 s for connecting, so that a dead network shows as "never sent". */
const TIME_LIMIT = 15 * SECOND;
const REPLY_LIMIT = 1024 * 1024;
const NEVER_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_\w+|ENET(UNREACH|DOWN)|EHOST(UNREACH|DOWN)|EADDRNOTAVAIL|UND_ERR_CONNECT_TIMEOUT|ERR_(SSL|TLS)_\w+|\w*CERT\w*|UNABLE_TO_\w+)$/;

export type SendFailure = Exclude<SendResult, { status: 'delivered' }>;

/** A request that did not succeed, and whether trying again could help. */
export class ServiceError extends Error {
  constructor(readonly result: SendFailure) {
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
  const { timeoutMs = TIME_LIMIT } = options;
  const [url, init] = prepare(address, options);
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), timeoutMs);
  try {
    // Following a redirect would turn the POST into a GET that succeeds and pages nobody.
    const response = await fetch(url, { ...init, redirect: 'manual', signal: limit.signal });
    const text = await readBody(response);
    const reply = { status: response.status, text, json: parseJson(text), retryAfterSeconds: retryAfterOf(response) };
    if (response.ok) return reply;
    throw new ServiceError(options.refusal?.(reply) ?? refusalOf(reply));
  } catch (error) {
    if (error instanceof ServiceError) throw error;
    if (limit.signal.aborted)
      throw new ServiceError({ status: 'unknown', detail: `no answer in ${timeoutMs / SECOND} s` });
    throw new ServiceError(connectionFailure(error));
  } finally {
    clearTimeout(timer);
    limit.abort();
  }
}

/** A proxy or a hotel's login page answers 200 too, so the service's own JSON is the proof of delivery. */
export function jsonOf(reply: Reply): Record<string, unknown> {
  if (reply.json) return reply.json;
  throw new ServiceError({ status: 'retry', detail: `the reply (HTTP ${reply.status}) is not JSON` });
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
  const hint =
    status === 401 || status === 403 ? ', not authorised' : status < 400 ? ', a redirect: use the final address' : '';
  return `HTTP ${status}${hint}${words && !words.trimStart().startsWith('<') ? `: ${words}` : ''}`;
}

function prepare(address: string, { method, headers, token, json, form }: Request): [URL, RequestInit] {
  if (!URL.canParse(address) || !/^https?:/i.test(address)) {
    throw new ServiceError({ status: 'failed', detail: 'the address is not a valid http:// or https:// URL' });
  }
  const url = new URL(address);
  const all = { ...headers };
  if (url.username) {
    const credentials = decodeURIComponent(`${url.username}:${url.password}`);
    all.authorization = `Basic ${Buffer.from(credentials).toString('base64')}`;
    url.username = '';
    url.password = '';
  }
  if (token) all.authorization = bearer(token);
  if (json !== undefined) all['content-type'] = 'application/json';
  const body = json !== undefined ? JSON.stringify(json) : form ? new URLSearchParams(form) : null;
  return [url, { method: method ?? (body === null ? 'GET' : 'POST'), headers: all, body }];
}

/** Some services show their token with the prefix already on. */
export function bearer(token: string): string {
  return `Bearer ${token.replace(/^Bearer\s+/i, '')}`;
}

async function readBody(response: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  const reader = response.body?.getReader();
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
    size += part.value.length;
    if (size > REPLY_LIMIT)
      throw new ServiceError({ status: 'unknown', detail: 'the reply is larger than the limit of 1 MB' });
    chunks.push(part.value);
  }
  return Buffer.concat(chunks).toString();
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

/** A wait is believed up to an hour: a page is no use in the morning. */
export function retryIn(detail: string, seconds: number): SendFailure {
  return { status: 'retry', detail, retryAfterMs: seconds > 0 ? Math.min(Math.ceil(seconds * SECOND), HOUR) : 0 };
}

function connectionFailure(error: unknown): SendFailure {
  const cause = (error as { cause?: { code?: string; message?: string; errors?: { code?: string }[] } }).cause;
  const code = cause?.code ?? cause?.errors?.[0]?.code;
  if (code === undefined && !cause?.message?.includes('closed')) {
    return { status: 'failed', detail: `the request could not be made: ${cause?.message ?? errorText(error)}` };
  }
  // Several errors mean that each of the host's addresses was tried, and none connected.
  return NEVER_CONNECTED.test(code ?? '') || cause?.errors
    ? { status: 'retry', detail: `cannot connect (${code})` }
    : { status: 'unknown', detail: `the connection broke (${code ?? 'closed'})` };
}
