import type { Result } from '../core/inputs.ts';
import type { Effect } from '../core/pass.ts';
import { assessByRules } from '../core/stuck.ts';
import { errorText, plainLine } from '../core/text.ts';
import type { Question } from '../judges/judge.ts';
import { askJudge } from '../judges/kinds.ts';
import { itemQuestion } from '../judges/questions/item.ts';
import { stopQuestion } from '../judges/questions/stop.ts';
import { runDriftCheck } from '../remedies/drift.ts';
import { nudgeSession } from '../remedies/nudge.ts';
import { latestOutput, stopItem, type Target } from '../remedies/stop.ts';
import type { FoundSession } from '../sessions/assemble.ts';
import { readConversation } from '../sessions/conversation.ts';
import { readerFor, readerOf } from '../sessions/readers.ts';
import { Registry } from '../sessions/registry.ts';
import type { Places } from '../storage/places.ts';
import type { Surroundings } from './world.ts';

export type Chore = Extract<Effect, { type: 'inquire' | 'nudge' | 'stop-item' }>;

type Inquire = Extract<Chore, { type: 'inquire' }>;
type Ask = <Answer>(question: Question<Answer>) => Promise<Answer | null>;

/** Carries out the effects that look into a session or touch it. None of them throws. */
export class Foreman {
  constructor(private readonly places: Places) {}

  async do(chore: Chore, surroundings: Surroundings, signal: AbortSignal): Promise<Result[]> {
    const { sessionId } = chore.type === 'inquire' ? chore.inquiry : chore;
    const session = surroundings.sessions.find(({ id }) => id === sessionId);
    if (!session) return [];
    const target = this.target(session);

    if (chore.type === 'inquire') return this.inquire(chore, target, surroundings, signal);
    if (chore.type === 'nudge') {
      const outcome = await nudgeSession(this.places.home, session, target.freshClient, chore.message);
      return [{ type: 'nudged', faultKey: chore.faultKey, sessionId, ...outcome }];
    }
    const obstacle = await stopItem(this.places.home, target, chore).then(() => null, errorText);
    return [{ type: 'stopped', sessionId, item: chore.item, reason: chore.reason, obstacle }];
  }

  private target(session: FoundSession): Target {
    const freshClient: Target['freshClient'] = () => {
      const registry = new Registry(readerFor);
      registry.refresh(session.client && !session.isOutOfReach ? [session.client.root] : [], []);
      return registry.clients().get(session.id) ?? null;
    };
    return { session, freshClient, reader: readerOf(session) };
  }

  private async inquire(
    chore: Inquire,
    target: Target,
    surroundings: Surroundings,
    signal: AbortSignal,
  ): Promise<Result[]> {
    const { judge } = surroundings.config.settings;
    const answered: Extract<Result, { type: 'answered' }> = { type: 'answered', key: chore.key };
    const ask: Ask = async (question) => {
      if (!judge || !chore.withJudge) return null;
      const { answer, error, latencyMs } = await askJudge(judge, this.places, question, signal);
      answered.judgeError = error;
      if (this.places.env.SESSION_WATCHDOG_DEBUG === '1') {
        answered.debug = plainLine(
          `Judged ${chore.inquiry.about} of ${target.session.id} in ${latencyMs} ms: ${error ?? JSON.stringify(answer)}`,
          1000,
        );
      }
      return answer;
    };
    try {
      return [...(await this.lookInto(chore, target, surroundings, ask)), answered];
    } catch (error) {
      return [{ ...answered, judgeError: `A session could not be looked into: ${plainLine(errorText(error))}` }];
    }
  }

  private async lookInto(
    { inquiry }: Inquire,
    target: Target,
    { config: { settings } }: Surroundings,
    ask: Ask,
  ): Promise<Result[]> {
    const { sessionId } = inquiry;
    const { transcriptPath } = target.session;
    if (inquiry.about === 'item') {
      const { item } = inquiry;
      const output = await latestOutput(target, item);
      // Another command's output must not get this one killed.
      const judged = output.isShared ? null : await ask(itemQuestion(item, output, Date.now()));
      const assessment = judged
        ? { ...judged, byJudge: true }
        : assessByRules(item, output, settings.stuckTools, Date.now());
      return [{ type: 'assessed', sessionId, itemId: item.id, assessment }];
    }
    if (!transcriptPath || target.session.isOutOfReach) return [];
    if (inquiry.about === 'stop') {
      const { task, turns } = await readConversation(transcriptPath, target.reader, 6);
      const triage =
        turns.length > 0 ? await ask(stopQuestion(task, turns, target.session.activity.tasks.length > 0)) : null;
      return triage ? [{ type: 'verdict', sessionId, progressAt: inquiry.progressAt, triage }] : [];
    }
    const check = {
      sessionId,
      transcriptPath,
      scope: inquiry.about,
      spec: inquiry.spec,
      turns: settings.drift.turns,
      ask,
    };
    return [
      { type: 'drift-found', sessionId, findings: (await runDriftCheck(this.places, target.reader, check)).noted },
    ];
  }
}
