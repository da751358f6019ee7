import type { Config } from '../config/loading.ts';
import type { Snapshot } from '../contract.ts';
import type { Decision } from '../core/decide.ts';
import type { Marker } from '../core/model/mission-plan.ts';
import type { WrappedCommand } from '../core/session/command.ts';
import type { Pager } from '../pagers/chain.ts';
import type { Heartbeat } from '../pagers/heartbeat.ts';
import type { Sighting } from '../sources/files/tracker.ts';
/** Everything outside the engine's own state, as of one moment. */
export interface Surroundings extends Sighting {
  commands: WrappedCommand[];
  config: Config;
  marker: Marker | null;
  isSpecUnusable: boolean;
  pagers: Pager[];
  heartbeat: Heartbeat | null;
}

export interface Look {
  decision: Decision;
  snapshot: Snapshot;
  surroundings: Surroundings;
  /** False when another engine holds the lock, and this one only looked. */
  acted: boolean;
}
