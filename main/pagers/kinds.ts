import * as z from 'zod';
import { alertmanager } from './alertmanager.ts';
import { command } from './command.ts';
import { ntfy } from './ntfy.ts';
import type { PagerContext, PagerKind, Transport } from './pager.ts';
import { pavlokCloud } from './pavlok-cloud.ts';
import { pushover } from './pushover.ts';
import { telegram } from './telegram.ts';
import { webhook } from './webhook.ts';

/** A new pager is a file, and its name here. */
const KINDS = [ntfy, pushover, telegram, pavlokCloud, webhook, command, alertmanager];

type KindSettings = (typeof KINDS)[number]['settings'];

export const pagerSettings = z.discriminatedUnion('type', KINDS.map(({ settings }) => settings) as [KindSettings]);

export type PagerSettings = z.infer<typeof pagerSettings>;

export function createTransport(pager: PagerSettings, context: PagerContext): Transport {
  const kind = KINDS.find(({ settings }) => settings.shape.type.value === pager.type) as PagerKind<z.ZodObject>;
  return kind.create(pager, context);
}
