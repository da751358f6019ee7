import { plainLine } from '../../base/text.ts';
import type { Clock } from '../../base/time.ts';
import { type Ended, hasKnownEnding } from './ending.ts';
import type { Cause } from './facts.ts';
import type { Status } from './status.ts';

const FAILURES: Partial<Record<Cause, string>> = {
  server: 'API server error',
  overloaded: 'API overloaded',
  network: 'cannot reach the API',
  rate_limit: 'rate limited by the API',
  auth: 'login rejected',
  billing: 'out of credit',
  too_long: 'conversation too long to go on',
  refused: 'the model refused to go on',
};

const WAITS: Partial<Record<Cause, string>> = {
  question: 'waiting for your answer to a question',
  plan: 'waiting for you to approve a plan',
  dialog: 'waiting at a dialog',
  permission: 'waiting for permission',
};

/** A status in words that a person can act on. It holds no transcript text but a tool's name. */
export function describeStatus(
  status: Omit<Status, 'deadline' | 'expectedBackAt'>,
  agent: string,
  clock: Clock,
): string {
  const { state, cause, untilAt, isOverdue } = status;
  const since = (word = 'since'): string => (status.since === null ? '' : ` ${word} ${clock(status.since)}`);
  const tool = status.tool && plainLine(status.tool, 40);

  switch (state) {
    case 'working':
      return tool ? `running ${tool}` : 'working';
    case 'retrying':
      return `retrying the API${since()}`;
    case 'stalled':
      if (status.unseen === 'transcript') return `busy${since()}, and keeps no transcript that would show progress`;
      if (status.unseen === 'process') return `silent in mid-turn${since()}, and its process cannot be seen from here`;
      if (cause === 'tool') return `${tool} stuck${since()}`;
      return `${cause === 'api' ? 'no answer from the API' : 'stalled mid-turn'}${since()}`;
    case 'looping':
      if (status.doing === 'failing') return `the same ${tool} call keeps failing${since()}`;
      return `no result${since()}: ${status.doing === 'dead' ? (tool ? 'its calls keep failing' : 'it only talks') : `it repeats itself${tool ? `, last with ${tool}` : ''}`}`;
    case 'waiting':
      return cause === 'permission' && tool ? `waiting for permission to run ${tool}` : `${WAITS[cause ?? 'dialog']}`;
    case 'failed':
      return `${FAILURES[cause ?? 'unknown'] ?? 'API error'}${since()}`;
    case 'crashed':
      return `${agent} died mid-turn${since('after')}`;
    case 'limited':
      if (untilAt === null) return `usage limit reached${since('at')}, reset time unknown`;
      return isOverdue ? `not resumed after the ${clock(untilAt)} limit reset` : `usage limit until ${clock(untilAt)}`;
    case 'sleeping':
      if (cause === 'background') return `waiting for background work${since()}`;
      if (untilAt === null) return 'waiting for a scheduled wake-up';
      return isOverdue ? `missed its ${clock(untilAt)} wake-up` : `sleeping until ${clock(untilAt)}`;
    case 'idle':
      return `idle${since()}`;
    case 'exited':
      if (untilAt !== null && isOverdue) return `${agent} died, and missed its ${clock(untilAt)} wake-up`;
      if (cause === 'background') return `${agent} died while it waited for background work${since('after')}`;
      return `exited${since('after')}`;
  }
}

const STOPPED: Partial<Record<Ended['by'] | Ended['ending'], string>> = {
  max_turns: ', at its limit of turns',
  budget: ', as its budget is spent',
  person: ', by hand',
  watchdog: ', by Session Watchdog',
  hook: ', as a hook cut its turn short',
  override: ', as its client overrode a Stop hook',
  'background-work': ', while it awaited background work',
  'failed-calls': ', and none of its calls had succeeded',
  plan: ', with boxes of the plan still open',
  question: ' with a question',
  blocked: ', and needs you',
  paused: ', before the work was done',
};

export function describeEnding({ ending, by, at }: Pick<Ended, 'ending' | 'by' | 'at'>, clock: Clock): string {
  const when = at === null ? '' : ` at ${clock(at)}`;
  return ending === 'finished' ? `finished${when}` : `stopped${when}${STOPPED[by] ?? STOPPED[ending] ?? ''}`;
}

/** The ending where there is one to tell, and otherwise the state. */
export function describeSession(status: Status, ended: Ended | null, agent: string, clock: Clock): string {
  return hasKnownEnding(ended) && !(status.state === 'exited' && status.deadline)
    ? describeEnding(ended, clock)
    : describeStatus(status, agent, clock);
}
