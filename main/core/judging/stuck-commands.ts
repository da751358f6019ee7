import { maskSecrets } from '../../base/masking.ts';
import { plainLine } from '../../base/text.ts';
import { durationText, isAfter, MINUTE } from '../../base/time.ts';
import { noticeOfRun } from '../faults/run-notices.ts';
import { inputsOf } from '../model/context.ts';
import { type PhaseContext, remark } from '../model/phase.ts';
import { type RunState, watchedRunOf, watchedRuns } from '../model/run-state.ts';
import type { SessionInquiries } from '../model/state.ts';
import type { Policy } from '../policy.ts';
import { activitiesOf, isGone, runningTasks } from '../session/facts.ts';
import { type Assessment, isService, type RunningItem } from '../session/findings.ts';
import { inquire, inquiriesOf, type JudgingContext } from './inquiries.ts';

const SERVICE = 0.5;

type StuckSettings = Policy['stuckTools'];

/** Has each running command checked in turn, and acts once enough checks agree. */
export function checkRunningItems(ctx: JudgingContext): void {
  for (const { sessionId, item, reason, obstacle } of inputsOf(ctx, 'item-stopped')) {
    const run = watchedRunOf(ctx.runs, sessionId);
    if (run) tell(ctx, run, item, obstacle ? `looks stuck, and was not stopped: ${obstacle}` : 'was stopped', reason);
  }
  if (!ctx.policy.stuckTools.enabled || !ctx.mode.mayRemedy) return;
  for (const run of watchedRuns(ctx.runs)) {
    const [items, known] = [runningItems(run, ctx.policy.stuckTools), inquiriesOf(ctx, run)];
    const before = known.items;
    known.items = {};
    for (const item of items) {
      const checks = before[item.id] ?? {
        checkedAt: null,
        agreed: 0,
        byJudge: false,
        isWarned: false,
        isSettled: false,
      };
      known.items[item.id] = checks;
      if (!checks.isSettled) checkItem(ctx, run, item, items, checks);
    }
  }
}

function checkItem(
  ctx: JudgingContext,
  run: RunState,
  item: RunningItem,
  all: RunningItem[],
  checks: SessionInquiries['items'][string],
): void {
  const { stuckTools: settings, judge } = ctx.policy;
  const sessionId = run.facts.id;
  const found = inputsOf(ctx, 'assessed').find(
    (input) => input.sessionId === sessionId && input.itemId === item.id,
  )?.assessment;
  if (found) {
    // Checks by the rules must not make up the number that a kill needs.
    const agreedBefore = found.byJudge === checks.byJudge ? checks.agreed : 0;
    Object.assign(checks, { agreed: isStuck(found, settings) ? agreedBefore + 1 : 0, byJudge: found.byJudge });
  }
  if (found && checks.agreed >= settings.agreeChecks && (checks.byJudge || !checks.isWarned)) {
    act(ctx, run, item, all, found);
    // After a warning by the rules, a judge that was down still gets its say.
    Object.assign(checks, { isWarned: true, isSettled: checks.byJudge || !judge });
    return;
  }
  const dueAt =
    checks.checkedAt === null
      ? item.startedAt + settings.firstCheckMinutes * MINUTE
      : checks.checkedAt + settings.intervalMinutes * MINUTE;
  if (ctx.now >= dueAt && inquire(ctx, { about: 'item', sessionId, item })) checks.checkedAt = ctx.now;
}

/** Without a judge: no output for a whole interval looks stuck, unless it sounds like a service. */
export function assessByRules(
  item: RunningItem,
  output: { text: string; at: number | null },
  settings: StuckSettings,
  now: number,
): Assessment {
  const quietFor = now - Math.max(item.startedAt, output.at ?? 0);
  const state = quietFor >= settings.intervalMinutes * MINUTE ? 'stuck' : 'progressing';
  return {
    state,
    confidence: 1,
    service: Number(item.inBackground && isService(`${item.command} ${output.text}`)),
    reason: `No output for ${durationText(quietFor)}.`,
    byJudge: false,
  };
}

function runningItems({ facts, status }: RunState, settings: StuckSettings): RunningItem[] {
  if (isGone(facts)) return [];
  const { client } = facts;
  // A call that waits for permission has not begun.
  const isMidTurn = ['working', 'retrying', 'stalled', 'looping'].includes(status.state);
  const calls = (isMidTurn ? activitiesOf(facts).flatMap(({ calls }) => calls) : []).filter(
    ({ command, asks, effect }) =>
      command === null ? settings.otherTools !== 'off' && !asks && effect === 'other' : settings.watchBash,
  );
  const hasTasks = settings.watchBackgroundTasks && client?.status !== 'idle';
  const tasks = (hasTasks ? runningTasks(facts) : []).filter(({ kind }) => kind === 'command');
  return [
    ...calls.map(({ id, tool, command, startedAt }) => ({
      id,
      tool,
      command,
      startedAt,
      inBackground: false,
      bySubagent: !facts.activity.calls.some((own) => own.id === id),
    })),
    ...tasks.map(({ id, command, startedAt }) => ({
      id,
      tool: 'Bash',
      command,
      startedAt,
      inBackground: true,
      bySubagent: false,
    })),
  ].filter(({ startedAt }) => !isAfter(client?.startedAt, startedAt));
}

function isStuck({ state, confidence, service }: Assessment, settings: StuckSettings): boolean {
  return confidence >= settings.confidence && (state === 'looping' || (state === 'stuck' && service < SERVICE));
}

function act(
  ctx: JudgingContext,
  run: RunState,
  item: RunningItem,
  all: RunningItem[],
  { byJudge, state, reason }: Assessment,
): void {
  const { action, otherTools } = ctx.policy.stuckTools;
  const isCommand = item.command !== null || item.inBackground;
  if (!byJudge || (isCommand ? action !== 'kill' : otherTools !== 'abort-turn')) {
    tell(ctx, run, item, `looks ${state}`, reason);
  } else if (isCommand && all.some((other) => other !== item && other.command === item.command)) {
    tell(ctx, run, item, `looks ${state}, and was not stopped: the same command is running twice`, reason);
  } else {
    if (!isCommand) inquiriesOf(ctx, run).abortedAt = ctx.now;
    const how = isCommand ? 'kill' : 'abort-turn';
    ctx.effects.push({ type: 'stop-item', how, sessionId: run.facts.id, item, state, reason });
  }
}

/**
 * Reports a stuck command. The command and the judge's words go in the remark, which stays on this machine. A notice
 * may leave it.
 */
function tell(ctx: PhaseContext, run: RunState, item: RunningItem, what: string, reason: string): void {
  const outcome = `running for ${durationText(ctx.now - item.startedAt)}, ${what}`;
  const kind = item.inBackground ? 'a background command' : `a ${plainLine(item.tool, 40)} call`;
  const command = item.command ? `"${plainLine(maskSecrets(item.command), 60)}"` : kind;
  remark(ctx, 'stuck', run, `${command}, ${outcome}. ${reason}`);
  noticeOfRun(ctx, run, `${kind}, ${outcome}`);
}
