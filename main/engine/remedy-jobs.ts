import { agentAsker } from '../actions/ask-agent.ts';
import { runDriftCheck } from '../actions/drift.ts';
import { outOfSight } from '../actions/perform.ts';
import { ProviderNotes } from '../actions/providers.ts';
import { errorText, plainLine } from '../base/text.ts';
import type { Settings } from '../config/settings.ts';
import { assessByRules } from '../core/judging/stuck-commands.ts';
import type { Effect } from '../core/model/effects.ts';
import type { Result } from '../core/model/inputs.ts';
import type { SessionFacts } from '../core/session/facts.ts';
import type { Question } from '../judges/judge.ts';
import { askJudge } from '../judges/kinds.ts';
import { itemQuestion } from '../judges/questions/item.ts';
import { stopQuestion } from '../judges/questions/stop.ts';
import type { SessionAction, SessionSource } from '../sources/source.ts';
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
  private readonly providers: ProviderNotes;

  constructor(private readonly places: Places) {
    this.providers = new ProviderNotes(places);
  }

  /** Notes what the judge `own` must know of the clients that are alive now. It never throws. */
  noteProviders({ sessions, marker, config }: Observation): Promise<void> {
    return marker && config.settings.judge?.type === 'own' ? this.providers.take(sessions) : this.providers.discard();
  }

  async do(effect: RemedyEffect, observation: Observation, signal: AbortSignal): Promise<Result[]> {
    // A hold must be lifted even if its session has gone.
    if (effect.type === 'release-run') return observation.sources.get(effect.source)?.perform(effect) ?? [];
    const { sessionId } = effect.type === 'inquire' ? effect.inquiry : effect;
    const session = observation.sessions.find(({ id }) => id === sessionId);
    const source = session && observation.sources.get(session.source);
    if (!source) return effect.type === 'inquire' ? [{ type: 'answered', key: effect.key }] : outOfSight(effect);
    if (effect.type === 'inquire') return this.inquire(effect, { session, source }, observation, signal);
    const revives = effect.type === 'nudge' || effect.type === 'restart';
    return revives && !(await this.spacing.wait(sessionId, signal)) ? [] : source.perform(effect);
  }

  private async inquire(
    effect: Inquire,
    target: Target,
    observation: Observation,
    signal: AbortSignal,
  ): Promise<Result[]> {
    const { settings } = observation.config;
    const { judge } = settings;
    const askAgent = agentAsker(this.places, target.session, observation);
    const answered: Extract<Result, { type: 'answered' }> = { type: 'answered', key: effect.key };
    const ask: Ask = async (question) => {
      if (!judge || !effect.withJudge) return null;
      const { answer, error, latencyMs } = await askJudge(judge, this.places, question, signal, askAgent);
      answered.judgeError = error;
      if (this.places.env.SESSION_WATCHDOG_DEBUG === '1') {
        const judged = `Judged ${effect.inquiry.about} of ${target.session.id} in ${latencyMs} ms`;
        answered.debug = plainLine(`${judged}: ${error ?? JSON.stringify(answer)}`, 1000);
      }
      return answer;
    };
    try {
      return [...(await this.inspect(effect, target, settings, ask)), answered];
    } catch (error) {
      return [{ ...answered, judgeError: `A session could not be looked into: ${plainLine(errorText(error))}` }];
    }
  }

  private async inspect(
    { inquiry }: Inquire,
    { session, source }: Target,
    settings: Settings,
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
    const { about: scope, spec } = inquiry;
    const check = { sessionId, scope, spec, turns: settings.drift.turns, ask };
    const { noted } = await runDriftCheck(this.places, source, check);
    return [{ type: 'drift-found', sessionId, findings: noted }];
  }
}
