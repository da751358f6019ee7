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

/** A loop's round that closes its own ticket has done all that it was asked, and the work may be far from over. */
const DONE_AFTER_LAST_ROUND =
  'This was one round of a loop, and its reply says that no work at all is left for any further round. One finished task or ticket is not that: then it is NEEDS_NUDGE.';

/** What is known of a stop besides its turns. */
interface StopFacts {
  hasBackgroundWork?: boolean;
  /** What its records show to be left undone. */
  looseEnd?: string | null;
  /** It is a round of a loop, and no other has followed. */
  isLastRound?: boolean;
}

export function stopQuestion(
  task: string | null,
  turns: Turn[],
  { hasBackgroundWork, looseEnd, isLastRound }: StopFacts = {},
): Question<Triage> {
  const instructions = `A coding agent working unattended has ended its turn. Its owner is asleep. Why did it stop?${looseEnd ? ' Its records show a loose end, so it is DONE only if the turns show that this was settled or is not needed.' : ''}`;
  const meanings = isLastRound ? { ...VERDICT_MEANINGS, DONE: DONE_AFTER_LAST_ROUND } : VERDICT_MEANINGS;
  return {
    instructions: `${instructions}\n${listed(meanings)}\nAnswer with one JSON object: "verdict", one of those labels, and "reason", one short sentence.`,
    material: [
      `The first request: ${clip(task ?? '(not known)', EXCERPT.task)}`,
      renderTurns(turns.slice(-6), EXCERPT.stop),
      ...(hasBackgroundWork ? ['Something that it started is still running in the background.'] : []),
      ...(looseEnd ? [`The loose end: ${looseEnd}`] : []),
    ].join('\n\n'),
    schema: z.object({ verdict: oneOf(VERDICTS), reason: z.string().default('') }),
    choices: { verdict: { type: 'choice', instructions, criteria: meanings } },
    fromChoices: ({ verdict }) =>
      verdict && (verdict.confidence ?? 0) < SURE_ENOUGH
        ? { verdict: 'FINE', reason: 'The judge is unsure, so the rules decide.' }
        : { verdict: verdict?.choice, reason: VERDICT_MEANINGS[verdict?.choice as Triage['verdict']] },
  };
}
