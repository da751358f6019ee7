import { giveAnswer } from '../actions/answer.ts';
import { runDriftCheck } from '../actions/drift.ts';
import { nudgeSession } from '../actions/nudge.ts';
import { restartClient } from '../actions/restart.ts';
import { latestOutput, stopItem } from '../actions/stop.ts';
import { type Target, targetOf } from '../actions/target.ts';
import { Turns } from '../actions/turns.ts';
import { errorText, plainLine } from '../base/text.ts';
import type { Settings } from '../config/settings.ts';
import { assessByRules } from '../core/judging/stuck-commands.ts';
import type { Effect } from '../core/model/effects.ts';
import type { Result } from '../core/model/inputs.ts';
import type { Question } from '../judges/judge.ts';
import { askJudge } from '../judges/kinds.ts';
import { itemQuestion } from '../judges/questions/item.ts';
import { stopQuestion } from '../judges/questions/stop.ts';
import { readConversation } from '../sources/files/conversation.ts';
import type { Places } from '../storage/places.ts';
import { secretVariables } from '../storage/secrets.ts';
import type { Surroundings } from './surroundings.ts';

export type RemedyEffect = Extract<Effect, { type: 'inquire' | 'nudge' | 'restart' | 'answer' | 'stop-item' }>;

type Inquire = Extract<RemedyEffect, { type: 'inquire' }>;
type Ask = <Answer>(question: Question<Answer>) => Promise<Answer | null>;

/** Carries out the effects that look into a session or touch it. None of them throws. */
export class RemedyJobs {
  private readonly turns = new Turns();

  constructor(private readonly places: Places) {}

  async do(chore: RemedyEffect, surroundings: Surroundings, signal: AbortSignal): Promise<Result[]> {
    const { sessionId } = chore.type === 'inquire' ? chore.inquiry : chore;
    const session = surroundings.sessions.find(({ id }) => id === sessionId);
    if (!session && chore.type === 'answer')
      return [{ type: 'answer-sent', id: chore.id, obstacle: 'its session cannot be seen' }];
    if (!session) return [];
    const target = targetOf(session);

    if (chore.type === 'inquire') return this.inquire(chore, target, surroundings.config.settings, signal);
    if (chore.type === 'answer') {
      const obstacle = await giveAnswer(this.places, target, chore).then(() => null, errorText);
      return [{ type: 'answer-sent', id: chore.id, obstacle }];
    }
    const revives = chore.type === 'nudge' || chore.type === 'restart';
    if (revives && !(await this.turns.wait(sessionId, signal))) return [];
    if (chore.type === 'restart') {
      const secrets = secretVariables(surroundings.config.written);
      const obstacle = await restartClient(this.places, target, chore, secrets).then(() => null, errorText);
      return [{ type: 'restarted', faultKey: chore.faultKey, sessionId, obstacle }];
    }
    if (chore.type === 'nudge') {
      const outcome = await nudgeSession(this.places.home, target, chore.message);
      return [{ type: 'nudged', faultKey: chore.faultKey, sessionId, ...outcome }];
    }
    const obstacle = await stopItem(this.places.home, target, chore).then(() => null, errorText);
    return [{ type: 'stopped', sessionId, item: chore.item, reason: chore.reason, obstacle }];
  }

  private async inquire(chore: Inquire, target: Target, settings: Settings, signal: AbortSignal): Promise<Result[]> {
    const { judge } = settings;
    const answered: Extract<Result, { type: 'answered' }> = { type: 'answered', key: chore.key };
    const ask: Ask = async (question) => {
      if (!judge || !chore.withJudge) return null;
      const { answer, error, latencyMs } = await askJudge(judge, this.places, question, signal);
      answered.judgeError = error;
      if (this.places.env.SESSION_WATCHDOG_DEBUG === '1') {
        const judged = `Judged ${chore.inquiry.about} of ${target.session.id} in ${latencyMs} ms`;
        answered.debug = plainLine(`${judged}: ${error ?? JSON.stringify(answer)}`, 1000);
      }
      return answer;
    };
    try {
      return [...(await this.lookInto(chore, target, settings, ask)), answered];
    } catch (error) {
      return [{ ...answered, judgeError: `A session could not be looked into: ${plainLine(errorText(error))}` }];
    }
  }

  private async lookInto({ inquiry }: Inquire, target: Target, settings: Settings, ask: Ask): Promise<Result[]> {
    const { sessionId } = inquiry;
    const { transcriptPath } = target.session;
    if (inquiry.about === 'item') {
      const { item } = inquiry;
      const output = await latestOutput(target, item);
      // A client that keeps no file of the output may still say when it came.
      const reportedAt = target.session.client?.outputAt ?? 0;
      if (output.at === null && reportedAt > item.startedAt) output.at = reportedAt;
      // Another command's output must not get this one killed.
      const judged = output.isShared ? null : await ask(itemQuestion(item, output, Date.now()));
      const assessment = judged
        ? { ...judged, byJudge: true }
        : assessByRules(item, output, settings.stuckTools, Date.now());
      return [{ type: 'assessed', sessionId, itemId: item.id, assessment }];
    }
    if (!transcriptPath || target.session.isOutOfReach) return [];
    if (inquiry.about === 'stop') {
      const { task, turns } = await readConversation(transcriptPath, target.agent, 6);
      const triage =
        turns.length > 0 ? await ask(stopQuestion(task, turns, target.session.activity.tasks.length > 0)) : null;
      return triage ? [{ type: 'verdict', sessionId, progressAt: inquiry.progressAt, triage }] : [];
    }
    const { about: scope, spec } = inquiry;
    const check = { sessionId, transcriptPath, scope, spec, turns: settings.drift.turns, ask };
    const { noted } = await runDriftCheck(this.places, target.agent, check);
    return [{ type: 'drift-found', sessionId, findings: noted }];
  }
}
