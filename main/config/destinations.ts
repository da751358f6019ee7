import { hash } from 'node:crypto';
import { isIP } from 'node:net';
import path from 'node:path';
import { type PagerSettings, pagerSettings } from '../pagers/kinds.ts';
import { parseWritten } from '../storage/coerce-settings.ts';
import { isSecretReference } from '../storage/fields.ts';
import { splitCommand } from '../system/command-line.ts';

const FORMATS = { json: 'JSON', slack: 'Slack', discord: 'Discord' };

/**
 * Says where each pager leads, without any part of a secret. Those that would still read alike get a short mark, which
 * is made from their address and so stays with them when they move.
 */
export function destinationsOf(written: unknown[]): string[] {
  const pagers = written.map((entry) => parseWritten(pagerSettings, entry));
  const texts = pagers.map((pager) => (pager ? describe(pager) : ''));
  return pagers.map((pager, index) => {
    if (!pager) return 'Not filled in';
    const text = texts[index] ?? '';
    return texts.indexOf(text) === texts.lastIndexOf(text) ? text : `${text} · #${markOf(pager)}`;
  });
}

function describe(pager: PagerSettings): string {
  switch (pager.type) {
    case 'webhook':
      return `${FORMATS[pager.format]} · ${isSecretReference(pager.url) ? pager.url : domainOf(pager.url)}`;
    case 'telegram':
      return `Chat ${pager.chatId}`;
    case 'command':
      return path.basename(splitCommand(pager.command)?.[0] ?? '');
    default:
      return addressOf(pager.url)?.host ?? '';
  }
}

/** The host without its first label, which at some services is the secret. */
function domainOf(url: string): string {
  const { host = '', hostname = '' } = addressOf(url) ?? {};
  return isIP(hostname) || hostname.split('.').length < 3 ? host : host.slice(host.indexOf('.') + 1);
}

function addressOf(url: string): URL | null {
  return URL.canParse(url) ? new URL(url) : null;
}

function markOf(pager: Record<string, unknown>): string {
  const address = JSON.stringify(['url', 'topic', 'token', 'user', 'command'].map((key) => pager[key]));
  return hash('sha256', address).slice(0, 4);
}
