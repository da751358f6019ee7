import { plainLine } from '../../base/text.ts';
import { utcText } from '../../base/time.ts';
import { faultLines } from '../faults/lines.ts';
import { isQuestion } from '../model/fault-cause.ts';
import type { Notice } from '../model/phase.ts';
import type { Message } from '../model/state.ts';
import { countRuns } from '../runs/standing.ts';
import { sessionName } from '../session/facts.ts';
import type { AlarmContext } from './context.ts';

/** A message is an argument to some pagers' programs, and systems limit the length of those. */
const SESSIONS_LISTED = 40;

export function compose({ saved, runs, now }: AlarmContext, { sessionIds, ...notice }: Notice): Message {
  return {
    ...notice,
    mission: plainLine(notice.mission ?? saved.mission?.name ?? ''),
    timeUtc: utcText(now),
    sessions: runs
      .filter(({ facts }) => sessionIds.includes(facts.id))
      .slice(0, SESSIONS_LISTED)
      .map(({ facts, status: { state, cause } }) => ({
        id: facts.id,
        folder: sessionName(facts),
        state,
        cause,
        agent: facts.agent.id,
        agentName: facts.agent.name,
      })),
  };
}

/** The night at a glance: the counts, and all that is wrong. */
export function overviewOf(
  ctx: Pick<AlarmContext, 'mission' | 'runs' | 'faults' | 'clock' | 'now'>,
): Pick<Message, 'counts' | 'lines'> {
  const lines = faultLines(ctx.faults, ctx.runs, ctx.clock).map(({ what, who, faults }) => ({
    what,
    who,
    asks: faults.some(({ why }) => isQuestion(why)),
    isAcknowledged: faults.every(({ acknowledgedAt }) => acknowledgedAt !== null),
  }));
  return { counts: countRuns(ctx), lines };
}
