import type { Problem } from '../base/problem.ts';
import { MINUTE, utcText } from '../base/time.ts';
import type { Decision } from '../core/decide.ts';
import type { LogEvent } from '../core/model/log-events.ts';
import { type Outcome, waitsOf } from '../core/paging/outcome.ts';
import type { Role } from '../storage/lock.ts';
import type { LogLine } from '../storage/log.ts';
import type { World } from './world.ts';

const PULSE = 15 * MINUTE;

/** Decides when a log line is owed: for each change and every quarter of an hour, or once for a whole `check`. */
export class Journal {
  problem: Problem | null = null;
  /** Those that no line has carried yet. */
  events: LogEvent[] = [];
  private last = { at: 0, summary: '' };

  constructor(
    private readonly log: World['log'],
    private readonly role: Role,
    private readonly onLine: (line: LogLine) => void,
  ) {}

  note(decision: Decision, problems: string[]): void {
    this.events.push(...decision.events);
    if (this.role === 'check') return;
    const summary = JSON.stringify([
      decision.outcome,
      decision.silence.isHeld,
      waitsOf(decision).map(({ reason }) => reason),
      problems,
    ]);
    const isOwed =
      this.role !== 'command' && (summary !== this.last.summary || Math.abs(decision.now - this.last.at) >= PULSE);
    if (this.events.length === 0 && !isOwed) return;
    this.last = { at: decision.now, summary };
    this.write(decision, decision, problems);
  }

  write(outcome: Outcome, decision: Decision, problems: string[]): void {
    const line = this.draft(outcome, decision, problems);
    this.events = [];
    this.problem = this.log.append(line);
    this.onLine(line);
  }

  /** The line that would be written now. */
  draft(outcome: Outcome, decision: Decision, problems: string[] = []): LogLine {
    return lineOf(outcome, decision, this.role, this.events, problems);
  }
}

/** What a pass that changed nothing would have logged. */
export function unwrittenLine(decision: Decision): LogLine {
  return lineOf(decision, decision, 'command', decision.events, []);
}

function lineOf(
  { outcome, reason }: Outcome,
  decision: Decision,
  by: Role,
  events: LogEvent[],
  problems: string[],
): LogLine {
  const { now, mission, inPagingHours, silence } = decision;
  const waits = waitsOf(decision);
  return {
    timeUtc: utcText(now),
    outcome,
    reason,
    by,
    mission: mission ? utcText(mission.startedAt) : undefined,
    expiresUtc: mission ? utcText(mission.expiresAt) : undefined,
    inWindow: inPagingHours,
    hold: (silence.isHeld && silence.hold) || undefined,
    waits: waits.length > 0 ? waits : undefined,
    events: events.length > 0 ? events : undefined,
    problems: problems.length > 0 ? problems : undefined,
  };
}
