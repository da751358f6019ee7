import type { Readiness } from '../contract/readiness.ts';
import type { Request } from '../contract/requests.ts';
import type { SettingsTab } from '../contract/settings.ts';

/** One line of the readiness list. */
export type Finding = Omit<Readiness, 'id'>;

export const ok = (text: string): Finding => ({ status: 'ok', text, fix: null });
export const warn = (text: string, fix: string, button?: Button): Finding => ({ status: 'warn', text, fix, button });
export const grave = (text: string, fix: string, button?: Button): Finding => ({
  isGrave: true,
  ...warn(text, fix, button),
});
export const fail = (text: string, fix: string, button?: Button): Finding => ({ status: 'fail', text, fix, button });

type Button = Readiness['button'];

export const fixButton = (label: string, request: Request): Button => ({ label, request });
export const settingsAt = (tab: SettingsTab): Button => ({ label: 'Open Settings', tab });
