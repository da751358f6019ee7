import type { ClockSetting } from '../../storage/known-hosts.ts';
import type { Period } from '../source.ts';

/** A setting, with the time in which it may have been in force. */
type OffsetSpan = { offsetMs: number; from: number; to: number };

/**
 * Converts between a host's clock and ours. A clock that is corrected leaves its old records as they were dated, so
 * each time goes by the setting that was in force then.
 */
export class HostClock {
  private readonly spans: OffsetSpan[];

  /** The oldest first. Without any, its clock is ours. */
  constructor(settings: ClockSetting[]) {
    const spans = settings.map(({ offsetMs, firstAt }, index) => ({
      offsetMs,
      from: Math.min(settings[index - 1]?.lastAt ?? -Infinity, firstAt),
      to: settings[index + 1]?.firstAt ?? Infinity,
    }));
    this.spans = spans.length > 0 ? spans : [{ offsetMs: 0, from: -Infinity, to: Infinity }];
  }

  /** One of its times on our clock. One that it has shown twice counts as the later. */
  readonly here = (time: number): number =>
    time + (this.spans.findLast(({ from, offsetMs }) => time + offsetMs >= from)?.offsetMs ?? 0);

  /** One of our times on its clock. */
  readonly there = (time: number): number => time - (this.spans.findLast(({ from }) => time >= from)?.offsetMs ?? 0);

  /** From the earliest to the latest that it has shown in a period of ours. */
  periodThere({ from, to, turnsEndBy }: Period): Period {
    const shownBy = (end: number): number[] =>
      this.spans
        .filter((span) => span.from <= Math.max(from, end) && from <= span.to)
        .flatMap((span) => [Math.max(from, span.from), Math.min(end, span.to)].map((time) => time - span.offsetMs));
    return {
      from: Math.min(...shownBy(to)),
      to: Math.max(...shownBy(to)),
      turnsEndBy: Math.max(...shownBy(turnsEndBy)),
    };
  }
}
