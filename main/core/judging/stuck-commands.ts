import { maskSecrets } from '../../base/masking.ts';
import { plainLine } from '../../base/text.ts';
import { durationText, isAfter, MINUTE } from '../../base/time.ts';
import { inputsOf } from '../model/context.ts';
import { notice } from '../model/notices.ts';
import type { Roll, RunState } from '../model/phases.ts';
import { watchedRunOf, watchedRuns } from '../model/phases.ts';
import type { Draft } from '../model/state.ts';
import type { Policy } from '../policy.ts';
import { isGone, runningTasks } from '../session/facts.ts';
import type { Assessment, RunningItem } from '../session/findings.ts';
import { inquire, mayRemedy, remark } from './inquiries.ts';

const SERVICE = 0.5;
const SOUNDS_LIKE_A_SERVICE = /\b(?:serve|server|dev|watch|start|daemon|listening|ready)\b|localhost:\d|tail -f/i;

type Settings = Policy['stuckTools'];

/** Has each running command looked at in turn, and acts once enough looks agree. */
export function watchRunningItems(draft: Draft<'mission'>, night: Roll): void {
  const settings = night.policy.stuckTools;
  for (const { sessionId, item, reason, obstacle } of inputsOf(night, 'stopped')) {
    const session = watchedRunOf(night, sessionId);
    if (session)
      tell(
        draft,
        night,
        session,
        item,
        obstacle ? `looks stuck, and was not stopped: ${obstacle}` : 'was stopped',
        reason,
      );
  }
  if (!settings.enabled || !mayRemedy(night)) return;

  for (const session of watchedRuns(night)) {
    const { member, facts } = session;
    if (!member) continue;
    const items = runningItems(session, settings);
    member.items = Object.fromEntries(
      items.map(({ id }) => [
        id,
        member.items[id] ?? { checkedAt: null, agreed: 0, byJudge: false, isWarned: false, isSettled: false },
      ]),
    );

    for (const item of items) {
      const record = member.items[item.id];
      if (!record || record.isSettled) continue;
      const answer = inputsOf(night, 'assessed').find(
        (input) => input.sessionId === facts.id && input.itemId === item.id,
      );
      // Looks by the rules must not make up the number that a kill needs.
      if (answer && answer.assessment.byJudge !== record.byJudge)
        Object.assign(record, { agreed: 0, byJudge: answer.assessment.byJudge });
      if (answer) record.agreed = isStuck(answer.assessment, settings) ? record.agreed + 1 : 0;
      if (answer && record.agreed >= settings.agreeChecks && (record.byJudge || !record.isWarned)) {
        act(draft, night, session, item, items, answer.assessment);
        // After a warning by the rules, a judge that was down still gets its say.
        Object.assign(record, { isWarned: true, isSettled: record.byJudge || !night.policy.judge });
        continue;
      }
      const dueAt =
        record.checkedAt === null
          ? item.startedAt + settings.firstCheckMinutes * MINUTE
          : record.checkedAt + settings.intervalMinutes * MINUTE;
      if (night.now >= dueAt && inquire(draft, night, { about: 'item', sessionId: facts.id, item }))
        record.checkedAt = night.now;
    }
  }
}

/** Without a judge: no output for a whole interval looks stuck, unless it sounds like a service. */
export function assessByRules(
  item: RunningItem,
  output: { text: string; at: number | null },
  settings: Settings,
  now: number,
): Assessment {
  const quietFor = now - Math.max(item.startedAt, output.at ?? 0);
  const isService = item.inBackground && SOUNDS_LIKE_A_SERVICE.test(`${item.command} ${output.text}`);
  const state = quietFor >= settings.intervalMinutes * MINUTE ? 'stuck' : 'progressing';
  return {
    state,
    confidence: 1,
    service: Number(isService),
    reason: `No output for ${durationText(quietFor)}.`,
    byJudge: false,
  };
}

function runningItems({ facts, status }: RunState, settings: Settings): RunningItem[] {
  if (isGone(facts)) return [];
  const { client } = facts;
  const turns = [facts.activity, ...facts.subagents.map(({ activity }) => activity)];
  // A call that waits for permission has not begun.
  const isMidTurn = ['working', 'retrying', 'stalled', 'looping'].includes(status.state);
  const calls = (isMidTurn ? turns.flatMap((turn) => turn.calls) : []).filter(({ command, asks, effect }) =>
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

function isStuck({ state, confidence, service }: Assessment, settings: Settings): boolean {
  return confidence >= settings.confidence && (state === 'looping' || (state === 'stuck' && service < SERVICE));
}

function act(
  draft: Draft<'mission'>,
  night: Roll,
  session: RunState,
  item: RunningItem,
  all: RunningItem[],
  { byJudge, state, reason }: Assessment,
): void {
  const { action, otherTools } = night.policy.stuckTools;
  const isCommand = item.command !== null || item.inBackground;
  if (!byJudge || (isCommand ? action !== 'kill' : otherTools !== 'abort-turn')) {
    tell(draft, night, session, item, `looks ${state}`, reason);
  } else if (isCommand && all.some((other) => other !== item && other.command === item.command)) {
    tell(draft, night, session, item, `looks ${state}, and was not stopped: the same command is running twice`, reason);
  } else {
    if (!isCommand && session.member) session.member.abortedAt = night.now;
    night.effects.push({
      type: 'stop-item',
      how: isCommand ? 'kill' : 'abort-turn',
      sessionId: session.facts.id,
      item,
      state,
      reason,
    });
  }
}

/** The command and the judge's words stay on this machine. A notice may leave it. */
function tell(
  draft: Draft<'mission'>,
  night: Roll,
  session: RunState,
  item: RunningItem,
  what: string,
  reason: string,
): void {
  const age = durationText(night.now - item.startedAt);
  const kind = item.inBackground ? 'a background command' : `a ${plainLine(item.tool, 40)} call`;
  remark(
    draft,
    night,
    'stuck',
    session,
    `${item.command ? `"${plainLine(maskSecrets(item.command), 60)}"` : kind}, running for ${age}, ${what}. ${reason}`,
  );
  notice(night, `${session.name}: ${kind}, running for ${age}, ${what}`, session.facts.id);
}
