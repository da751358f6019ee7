import {
  CircleCheck,
  CircleDashed,
  CirclePlay,
  CircleStop,
  EyeOff,
  type LucideIcon,
  MessageCircleQuestionMark,
  TriangleAlert,
} from 'lucide-preact';
import type { JSX } from 'preact';
import type { Standing } from '../../main/contract/snapshot.ts';
import type { RunRow } from '../../main/contract/view.ts';
import { plural } from '../format.ts';

export const STANDING_LOOKS: Record<Standing, { Icon: LucideIcon; tone: string; label: string }> = {
  asks: { Icon: MessageCircleQuestionMark, tone: 'slow', label: 'Asks you' },
  fault: { Icon: TriangleAlert, tone: 'bad', label: 'Needs you' },
  working: { Icon: CirclePlay, tone: 'good', label: 'Working' },
  idle: { Icon: CircleDashed, tone: 'still', label: 'Idle' },
  stopped: { Icon: CircleStop, tone: 'still', label: 'Stopped' },
  done: { Icon: CircleCheck, tone: 'asleep', label: 'Done' },
  unwatched: { Icon: EyeOff, tone: 'still', label: 'Not watched' },
};

export function StandingSign({ run }: { run: RunRow }): JSX.Element {
  const { Icon, tone, label } = STANDING_LOOKS[run.standing];
  return (
    <span class={`sign ${tone}`} role="img" aria-label={label} title={label}>
      <Icon aria-hidden />
    </span>
  );
}

/** What it is doing now, or why it is not. */
export function statusText({ standing, role, doing, description }: RunRow): string {
  if (role === 'left-out') return `left out · ${description}`;
  return (standing === 'working' && doing) || description;
}

/** A bar for each two minutes of the last hour. */
export function Strip({ strip }: { strip: number[] }): JSX.Element {
  const most = Math.max(3, ...strip);
  const steps = strip.reduce((sum, count) => sum + count, 0);
  const label = `${steps} ${plural(steps, 'step')} in the last hour`;
  return (
    <span class="strip" role="img" aria-label={label} title={label}>
      {strip.map((count, index) => (
        <i key={index} class={count === 0 ? 'none' : undefined} style={{ height: `${(100 * count) / most}%` }} />
      ))}
    </span>
  );
}
