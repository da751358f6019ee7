import { powerMonitor, powerSaveBlocker } from 'electron';

const PRESENT_WITHIN_SECONDS = 30;

let blocker: number | null = null;

/** Stops idle sleep, and lets the screen go dark. Nothing can stop a closed lid. */
export function keepAwake(isArmed: boolean): void {
  if (isArmed) {
    blocker ??= powerSaveBlocker.start('prevent-app-suspension');
  } else if (blocker !== null) {
    powerSaveBlocker.stop(blocker);
    blocker = null;
  }
}

export function isAtKeyboard(): boolean {
  return powerMonitor.getSystemIdleState(PRESENT_WITHIN_SECONDS) === 'active';
}
