import { SECOND } from '../base/time.ts';

/** Leaves the direct attempt its 10 s for connecting, within a request's time limit. */
const PATIENCE = 4 * SECOND;
const LOOPBACK = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f\w\w:\w+\])$/;

/** The proxy answered, and would not pass the request on. */
export class ProxyRefusal extends Error {}

type Outgoing = Omit<RequestInit, 'dispatcher'> & { signal: AbortSignal };

/** The addresses in `HTTP_PROXY` and `HTTPS_PROXY`, which people also write in lower case and without a scheme. */
export function proxiesOf(env: Record<string, string | undefined>): { httpProxy: string; httpsProxy: string } {
  const named = (name: string): string =>
    (env[name.toLowerCase()] || env[name] || '').trim().replace(/^(?!$|\w+:\/\/)/, 'http://');
  return { httpProxy: named('HTTP_PROXY'), httpsProxy: named('HTTPS_PROXY') };
}

/**
 * `fetch`, through the environment's proxy if that leads to the host, and otherwise directly, after telling
 * `onProxyFailure` why. The caller must abort `signal` when it is done.
 */
export async function fetchByAnyRoute(
  url: URL,
  init: Outgoing,
  onProxyFailure: (error: unknown) => void,
): Promise<Response> {
  const proxies = proxiesOf(process.env);
  if (LOOPBACK.test(url.hostname) || !(proxies.httpProxy || proxies.httpsProxy)) return fetch(url, init);
  const tried = await fetchByProxy(url, init, proxies);
  if (!('unsent' in tried)) return tried;
  onProxyFailure(tried.unsent);
  return fetch(url, init);
}

/**
 * Sends a request through the proxy. It is `unsent` only if no byte left this machine, so that going directly cannot
 * send a shock twice.
 */
async function fetchByProxy(url: URL, init: Outgoing, proxies: object): Promise<Response | { unsent: unknown }> {
  let hasLeft = false;
  let patience: NodeJS.Timeout | undefined;
  try {
    // It is large, so it is a bundle of its own that only those with a proxy load.
    const undici = await import('undici');
    // Many proxies open a tunnel to port 443 alone, so plain HTTP is forwarded.
    const agent = new undici.EnvHttpProxyAgent({ ...proxies, proxyTunnel: false, proxyTls: { timeout: PATIENCE } });
    const close = (): void => void agent.destroy().catch(() => {});
    init.signal.addEventListener('abort', close);
    patience = setTimeout(close, PATIENCE);
    const dispatcher = agent.compose((dispatch) => (options, handler) => {
      const onRequestStart = handler.onRequestStart?.bind(handler);
      handler.onRequestStart = (...args) => {
        hasLeft = true;
        clearTimeout(patience);
        onRequestStart?.(...args);
      };
      return dispatch(options, handler);
    });
    return (await undici.fetch(url, { ...(init as object), dispatcher })) as unknown as Response;
  } catch (error) {
    const status = refusalIn(error);
    // A 5xx for a tunnel is no refusal: the proxy cannot reach the host, which may be one at home.
    if (status && Number(status) < 500) throw new ProxyRefusal(`the proxy refused the request (HTTP ${status})`);
    if (hasLeft) throw error;
    return { unsent: status ? { cause: { code: `HTTP ${status}` } } : error };
  } finally {
    clearTimeout(patience);
  }
}

/** The proxy's refusal behind an error. undici gives its status only in words, a cause or two down. */
function refusalIn(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return /^Proxy .*\((\d{3})\)/.exec(error.message)?.[1] ?? refusalIn(error.cause);
}
