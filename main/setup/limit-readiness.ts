import { groupBy } from '../base/lists.ts';
import { countText } from '../base/text.ts';
import { type Clock, DAY, durationText, MINUTE, utcText } from '../base/time.ts';
import type { LimitView } from '../contract/readiness.ts';
import type { Decision } from '../core/decide.ts';
import { THIS_HOST } from '../core/session/host.ts';
import { endangersNight, type LimitForecast, limitForecasts } from '../core/session/limits.ts';
import type { PassResult } from '../engine/pass-result.ts';
import { readAskedLimits } from '../storage/limits.ts';
import type { Places } from '../storage/places.ts';
import { accountOfSession } from './accounts.ts';
import { type Finding, grave, ok, warn } from './finding.ts';
import { coveredRuns } from './run-readiness.ts';

/** A bar for each limit, and a finding for each account. `tonight` is the decision as it is, or would be, when armed. */
export function checkLimits(
  { observation, decision }: PassResult,
  tonight: Decision,
  places: Places,
): { limits: LimitView[]; findings: Record<string, Finding> } {
  const { now, desktopClock: clock } = decision;
  const nightEndsAt = tonight.mission?.expiresAt ?? now;
  const asked = observation.config.settings.judge?.type === 'own' ? readAskedLimits(places) : {};
  const inUse = new Set(coveredRuns(decision).map(({ facts }) => accountOfSession(facts)));
  const limits: LimitView[] = [];
  const findings: Record<string, Finding> = {};

  for (const [account, sessions] of groupBy(observation.sessions, accountOfSession)) {
    const readings = [...sessions.flatMap((session) => session.limits ?? []), ...(asked[account]?.readings ?? [])];
    const forecasts = limitForecasts(readings, now);
    const [session] = sessions;
    if (!session || forecasts.length === 0) continue;
    const { agent, hostId } = session;
    const name = hostId === THIS_HOST ? agent.name : `${agent.name} on ${hostId}`;
    const atRisk = forecasts.filter((forecast) => endangersNight(forecast, now, nightEndsAt));
    for (const forecast of forecasts) {
      const { minutes, usedPercent, resetAt, runsOutAt } = forecast;
      limits.push({
        agent: agent.id,
        name,
        span: spanText(minutes),
        windowMinutes: minutes,
        usedPercent: wholePercent(usedPercent),
        resetsUtc: utcText(resetAt),
        runsOutUtc: utcText(runsOutAt),
        isAtRisk: atRisk.includes(forecast),
        note: noteOn(forecast, clock),
      });
    }
    // The longest window stops the work for longest. An agent that the night does without is no worry.
    const worst = atRisk.at(-1);
    if (!worst) findings[`limit:${account}`] = ok(`The limits of ${name} should last the night`);
    else if (inUse.size === 0 || inUse.has(account))
      findings[`limit:${account}`] = warningOf(name, worst, nightEndsAt, tonight);
  }
  return { limits: limits.toSorted((a, b) => a.name.localeCompare(b.name)), findings };
}

function warningOf(name: string, forecast: LimitForecast, nightEndsAt: number, tonight: Decision): Finding {
  const { minutes, usedPercent, resetAt, runsOutAt } = forecast;
  const { desktopClock: clock, now, policy } = tonight;
  const limit = `its limit for ${spanText(minutes) === 'week' ? 'the week' : spanText(minutes)}`;
  const end = runsOutAt !== null && runsOutAt < nightEndsAt ? `, and at this pace runs out at ${clock(runsOutAt)}` : '';
  const text =
    usedPercent === 100
      ? `${name} has used up ${limit}`
      : `${name} is at ${wholePercent(usedPercent)}% of ${limit}${end}`;
  const resets = `Next reset: ${clock(resetAt ?? now)}.`;
  if ((resetAt ?? now) >= nightEndsAt)
    return grave(text, `${resets} Give the work to another agent, or run less at once.`);
  return policy.nudge.enabled
    ? warn(text, `${resets} The work is then told to go on. To avoid the wait, run less at once.`)
    : grave(text, `${resets} Run less at once, or arm with --nudge, which tells the work to go on then.`);
}

function noteOn({ usedPercent, resetAt, runsOutAt }: LimitForecast, clock: Clock): string {
  if (resetAt === null) return 'has reset';
  if (usedPercent === 100) return `back ${clock(resetAt)}`;
  return runsOutAt === null ? `resets ${clock(resetAt)}` : `runs out ${clock(runsOutAt)}`;
}

/** Only a limit that is used up shows 100. */
function wholePercent(percent: number): number {
  return percent === 100 ? 100 : Math.min(Math.round(percent), 99);
}

function spanText(minutes: number): string {
  const days = Math.round((minutes * MINUTE) / DAY);
  if (days === 7) return 'week';
  return days > 0 ? countText(days, 'day') : durationText(minutes * MINUTE);
}
