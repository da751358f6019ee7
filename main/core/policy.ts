import type { DriftScope } from './findings.ts';

/** The settings that rules read. docs/settings.md explains each. */
export interface Policy {
  windowStartHour: number;
  windowEndHour: number;
  timeZone?: string | undefined;
  inactivityThresholdMinutes: number;
  graceMinutes: number;
  stallMinutes: number;
  repageMinutes: number;
  maxPagesPerIncident: number;
  markerMaxAgeHours: number;
  whenIdle: 'page' | 'notify';
  whenLimited: 'wait' | 'page' | 'notify';
  judge?: { maxCallsPerNight: number } | undefined;
  nudge: { enabled: boolean; maxPerIncident: number; message: string };
  drift: Record<`${DriftScope}Every${'Turns' | 'Minutes'}` | 'warmUpMinutes', number> & { enabled: boolean };
  stuckTools: {
    enabled: boolean;
    intervalMinutes: number;
    firstCheckMinutes: number;
    confidence: number;
    agreeChecks: number;
    action: 'kill' | 'warn';
    watchBash: boolean;
    watchBackgroundTasks: boolean;
    otherTools: 'off' | 'warn' | 'abort-turn';
  };
}
