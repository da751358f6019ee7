import type { Problem } from '../base/problem.ts';
import { SECOND } from '../base/time.ts';
import { type Config, foldersOf } from '../config/loading.ts';
import { createChain, type Pager } from '../pagers/chain.ts';
import { createHeartbeat, type Heartbeat } from '../pagers/heartbeat.ts';
import type { EngineEnvironment } from '../storage/engine-environment.ts';
import type { Places } from '../storage/places.ts';

/** A program or a secret's file may come or go while the config stays the same. */
const LIFE = 30 * SECOND;

/** The ways to reach the user under one config, and what is wrong with them. */
export interface PagerSet {
  config: Config;
  at: number;
  pagers: Pager[];
  heartbeat: Heartbeat | null;
  problems: Problem[];
}

export interface PagerSetOptions {
  hasPopup: boolean;
  /** Replaces the configured pagers, for the demo. */
  pagers?: Pager[] | undefined;
}

/** The pagers of a config. They remember things, so `before` itself is returned while it is fresh. */
export function pagerSetOf(
  config: Config,
  before: PagerSet | null,
  places: Places,
  options: PagerSetOptions,
  now: number,
): PagerSet {
  const known = before?.config === config ? before : null;
  if (known && Math.abs(now - known.at) < LIFE) return known;

  const { settings } = config;
  const fresh = options.pagers ?? createChain(settings, places, options.hasPopup);
  const pagers = known && ladderOf(known.pagers) === ladderOf(fresh) ? known.pagers : fresh;
  const heartbeat = settings.heartbeat ? createHeartbeat(settings.heartbeat, places) : null;
  return { config, at: now, pagers, heartbeat, problems: defectsOf(pagers, config, options) };
}

function ladderOf(pagers: Pager[]): string {
  return pagers.map(({ name, afterMinutes }) => `${name} ${afterMinutes}`).join();
}

export function environmentOf({ config, pagers }: Pick<PagerSet, 'config' | 'pagers'>): EngineEnvironment {
  return { roots: foldersOf(config.roots), pagers: pagers.filter((pager) => !pager.defect()).map(({ name }) => name) };
}

function defectsOf(pagers: Pager[], { settings }: Config, { hasPopup }: PagerSetOptions): Problem[] {
  if (pagers.length === 0 && !hasPopup && !settings.wristband)
    return [{ text: 'Nothing can page from here: the wristband is off, and there is no other pager', disabling: true }];
  const defects = pagers.flatMap((pager) => {
    const defect = pager.defect();
    return defect ? [`${pager.name} cannot page: ${defect}`] : [];
  });
  const isUnconfigured = settings.pagers.length === 0 && !settings.pavlokExe;
  if (isUnconfigured && defects.length > 0) {
    return [{ text: 'Nothing can page from here: no pager is set up, and pavlok was not found', disabling: true }];
  }
  return defects.map((text) => ({ text, disabling: defects.length === pagers.length }));
}
