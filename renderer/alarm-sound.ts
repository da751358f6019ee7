import alarmSound from '../assets/alarm.wav';

const QUIET_WHILE_TYPING_MS = 20_000;

const alarm = Object.assign(new Audio(alarmSound), { loop: true });
let unmuting: ReturnType<typeof setTimeout> | undefined;

/** Call it outside any view, so that nothing that goes wrong in drawing can keep the alarm from sounding. */
export function soundAlarm(): void {
  const sound = (): void => void (alarm.paused && alarm.play().catch(() => {}));
  document.head.append(alarm);
  sound();
  // A media key, or headphones being unplugged, pauses it.
  setInterval(sound, 1000);
  // Nobody can write a reply over the alarm. It comes back if they fall asleep over it.
  document.addEventListener('input', () => muteFor(QUIET_WHILE_TYPING_MS));
}

/** Mutes the alarm. That always has an end, so that it cannot stay muted by mistake. */
export function muteFor(ms: number): void {
  alarm.muted = true;
  clearTimeout(unmuting);
  unmuting = setTimeout(() => Object.assign(alarm, { muted: false }), ms);
}
