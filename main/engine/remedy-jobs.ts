import { runDriftCheck } from '../actions/drift.ts';
import { OUT_OF_SIGHT } from '../actions/perform.ts';
import { errorText, plainLine } from '../base/text.ts';
import { assessByRules } from '../core/judging/stuck-commands.ts';
import type { Effect } from '../core/model/effects.ts';
import type { Result } from '../core/model/inputs.ts';
import type { SessionFacts } from '../core/session/facts.ts';
import type { Question } from '../judges/judge.ts';
import { askJudge } from '../judges/kinds.ts';
import { itemQuestion } from '../judges/questions/item.ts';
import { stopQuestion } from '../judges/questions/stop.ts';
import type { ActionResult, SessionAction, SessionSource } from '../sources/source.ts';
import type { Places } from '../storage/places.ts';
import type { Observation } from './pass-result.ts';
import { RevivalSpacing } from './revival-spacing.ts';

export type RemedyEffect = Extract<Effect, { type: 'inquire' | SessionAction['type'] }>;

type Inquire = Extract<RemedyEffect, { type: 'inquire' }>;
type Target = { session: SessionFacts; source: SessionSource };
type Ask = <Answer>(question: Question<Answer>) => Promise<Answer | null>;

/** Carries out the effects that inspect a session or act on it, through its source. */
export class RemedyJobs {
  private readonly spacing = new RevivalSpacing();

  constructor(private readonly places: Places) {}

  async do(effect: RemedyEffect, observation: Observation, signal: AbortSignal): Promise<Result[]> {
    const { sources, sessions } = observation;
    const { sessionId } = effect.type === 'inquire' ? effect.inquiry : effect;
    const session = sessions.find(({ id }) => id === sessionId);
    // A hold must be lifted even if its session has gone.
    const source = effect.type === 'release-run' ? sources.at(sessionId) : session && sources.get(session.source);
    if (effect.type === 'inquire')
      return session && source
        ? this.inquire(effect, { session, source }, observation, signal)
        : [{ type: 'inquiry-ended', key: effect.key }];
    const revives = effect.type === 'nudge' || effect.type === 'restart';
    if (revives && !(source && (await this.spacing.wait(sessionId, signal)))) return [];
    return resultsOf(effect, (await source?.perform(effect)) ?? { obstacle: OUT_OF_SIGHT });
  }

  private async inquire(
    effect: Inquire,
    target: Target,
    observation: Observation,
    signal: AbortSignal,
  ): Promise<Result[]> {
    const { settings } = observation.config;
    const { judge } = settings;
    const askAgent = target.source.askAgent.bind(target.source, target.session.id);
    const ended: Extract<Result, { type: 'inquiry-ended' }> = { type: 'inquiry-ended', key: effect.key };
    const ask: Ask = async (question) => {
      if (!judge || !effect.withJudge) return null;
      const { answer, error, latencyMs } = await askJudge(judge, this.places, question, signal, askAgent);
      ended.judgeError = error;
      if (this.places.env.SESSION_WATCHDOG_DEBUG === '1') {
        const judged = `Judged ${effect.inquiry.about} of ${target.session.id} in ${latencyMs} ms`;
        ended.debug = plainLine(`${judged}: ${error ?? JSON.stringify(answer)}`, 1000);
      }
      return answer;
    };
    try {
      return [...(await this.inspect(effect, target, observation, ask)), ended];
    } catch (error) {
      return [{ ...ended, judgeError: `A session could not be looked into: ${plainLine(errorText(error))}` }];
    }
  }

  private async inspect(
    { inquiry }: Inquire,
    { session, source }: Target,
    { config: { settings }, specText }: Observation,
    ask: Ask,
  ): Promise<Result[]> {
    const { sessionId } = inquiry;
    if (inquiry.about === 'item') {
      const { item } = inquiry;
      const output = await source.output(sessionId, item);
      // A client that keeps no file of the output may still say when it came.
      const reportedAt = session.client?.outputAt ?? 0;
      if (output.at === null && reportedAt > item.startedAt) output.at = reportedAt;
      // Another command's output must not get this one killed.
      const judged = output.isShared ? null : await ask(itemQuestion(item, output, Date.now()));
      const assessment = judged
        ? { ...judged, byJudge: true }
        : assessByRules(item, output, settings.stuckTools, Date.now());
      return [{ type: 'assessed', sessionId, itemId: item.id, assessment }];
    }
    if (!session.hasTranscript || session.isOutOfReach) return [];
    if (inquiry.about === 'stop') {
      const { task, turns } = (await source.conversation(sessionId, 6)) ?? { task: null, turns: [] };
      const circumstances = { ...inquiry, hasBackgroundWork: session.activity.tasks.length > 0 };
      const triage = turns.length > 0 ? await ask(stopQuestion(task, turns, circumstances)) : null;
      return triage ? [{ type: 'verdict', sessionId, progressAt: inquiry.progressAt, triage }] : [];
    }
    const spec = inquiry.spec && specText;
    const check = { sessionId, scope: inquiry.about, spec, turns: settings.drift.turns, ask };
    const { noted } = await runDriftCheck(this.places, source, check);
    return [{ type: 'drift-found', sessionId, findings: noted }];
  }
}

/** A source says only how an action went, so that another host can report nothing but what was asked of it. */
function resultsOf(action: Exclude<RemedyEffect, Inquire>, { obstacle, way }: ActionResult): Result[] {
  const { sessionId } = action;
  switch (action.type) {
    case 'nudge':
      return [{ type: 'nudged', faultKey: action.faultKey, sessionId, way: way ?? null, detail: obstacle ?? '' }];
    case 'restart':
      return [{ type: 'restarted', faultKey: action.faultKey, sessionId, obstacle }];
    case 'answer':
      return [{ type: 'answer-sent', id: action.id, obstacle }];
    case 'brief':
      return [{ type: 'briefed', sessionId, obstacle }];
    case 'stop-run':
      return [{ type: 'stop-sent', key: action.key, obstacle }];
    case 'stop-item':
      return [{ type: 'item-stopped', sessionId, item: action.item, reason: action.reason, obstacle }];
    case 'release-run':
      return [];
  }
}
