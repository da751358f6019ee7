import { clock } from './night.ts';
import * as record from './records.ts';
import { armedAt0100 } from './short-night.ts';
import { workedUntil } from './timeline.ts';

export const JUDGE = { judge: { type: 'command', command: 'judge' } };

/** When an effect was asked for: 'nudge', 'stop-item', or an inquiry about 'stop', 'item', 'execution' or 'direction'. */
export const effectTimes = (night, what) =>
  night.remedyEffects
    .filter(({ type, inquiry }) => (inquiry?.about ?? type) === what)
    .map((effect) => clock(effect.at));

const failsAgain = (night, id) => (night.session(id).digest.own.failure ? [record.apiError(night.now)] : null);

/** Says what each kind of effect comes to from now on. `reply` gives the records that follow a nudge, or null if it is lost. */
export function answerEffects(
  night,
  { verdict, assessment, way = 'tmux', reply = failsAgain, findings = [], obstacle = null } = {},
) {
  night.remedyJobs = ({ type, key, inquiry, withJudge, faultKey, sessionId, item, message }) => {
    const records = type === 'nudge' && way ? reply(night, sessionId) : null;
    if (records) night.stop(sessionId, record.prompt(night.now, message), ...records);
    if (type === 'brief') return [{ type: 'briefed', sessionId, obstacle: way ? null : 'it has no hooks' }];
    if (type === 'stop-run') return [{ type: 'stop-sent', key, obstacle }];
    if (type === 'release-run' || type === 'answer') return [];
    if (type === 'restart') return [{ type: 'restarted', faultKey, sessionId, obstacle }];
    if (type === 'nudge') return [{ type: 'nudged', faultKey, sessionId, way, detail: 'it does not run in tmux' }];
    if (type === 'stop-item') return [{ type: 'item-stopped', sessionId, item, reason: '', obstacle: null }];
    const results = {
      stop: () =>
        verdict ? [{ type: 'verdict', ...inquiry, triage: { verdict, reason: 'It said "secret plans".' } }] : [],
      item: () => [
        {
          type: 'assessed',
          sessionId: inquiry.sessionId,
          itemId: inquiry.item.id,
          assessment: { byJudge: withJudge, service: 0, reason: '', ...assessment() },
        },
      ],
    };
    return [
      ...(results[inquiry.about]?.() ?? [{ type: 'drift-found', sessionId: inquiry.sessionId, findings }]),
      { type: 'inquiry-ended', key },
    ];
  };
}

/** It is 01:50 in a night that pages once for an incident, and whose remedies have these answers. */
export async function nightWithRemedies(settings, answers = {}) {
  const night = await workedUntil('01:50', { maxPagesPerIncident: 1, ...settings });
  answerEffects(night, answers);
  return night;
}

/** The same at 01:00, just after arming. */
export async function stoppingNight(settings, answers = {}, role = 'tray') {
  const night = Object.assign(armedAt0100(settings), { role }).restart();
  answerEffects(night, answers);
  return night.pass();
}

/** A `reply` that calls no tool. */
export const saying = (text) => (night) => record.finish(night.now, text);
