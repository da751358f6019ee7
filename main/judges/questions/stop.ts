import * as z from 'zod';
import { type Triage, type Turn, VERDICTS } from '../../core/session/findings.ts';
import type { Question } from '../judge.ts';
import { clip, EXCERPT, renderTurns } from '../material.ts';
import { listed, oneOf, SURE_ENOUGH } from './labels.ts';

const VERDICT_MEANINGS: Record<Triage['verdict'], string> = {
  DONE: 'All the work that was asked for is finished.',
  NEEDS_NUDGE: 'It stopped early, or only asks whether to go on. Being told to continue would be enough.',
  ESCALATE: 'It needs a decision, a credential or something else that only its owner can give.',
  STUCK: 'It has given up, or keeps failing, and being told to continue would not help.',
  FINE: 'It is waiting on purpose, and will go on by itself.',
};

export function stopQuestion(task: string | null, turns: Turn[], hasBackgroundWork = false): Question<Triage> {
  const instructions = 'A coding agent working unattended has ended its turn. Its owner is asleep. Why did it stop?';
  return {
    instructions: `${instructions}\n${listed(VERDICT_MEANINGS)}\nAnswer with one JSON object: "verdict", one of those labels, and "reason", one short sentence.`,
    material: `The first request: ${clip(task ?? '(not known)', EXCERPT.task)}\n\n${renderTurns(turns.slice(-6), EXCERPT.stop)}${hasBackgroundWork ? '\n\nSomething that it started is still running in the background.' : ''}`,
    schema: z.object({ verdict: oneOf(VERDICTS), reason: z.string().default('') }),
    choices: { verdict: { type: 'choice', instructions, criteria: VERDICT_MEANINGS } },
    fromChoices: ({ verdict }) =>
      verdict && (verdict.confidence ?? 0) < SURE_ENOUGH
        ? { verdict: 'FINE', reason: 'The judge is unsure, so the rules decide.' }
        : { verdict: verdict?.choice, reason: VERDICT_MEANINGS[verdict?.choice as Triage['verdict']] },
  };
}
