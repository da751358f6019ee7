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
}
