import * as z from 'zod';
import { maskSecrets } from '../../base/masking.ts';
import { durationText } from '../../base/time.ts';
import { type Assessment, COMMAND_STATES, type RunningItem } from '../../core/session/findings.ts';
import type { Question } from '../judge.ts';
import { clip, EXCERPT } from '../material.ts';
import { listed, oneOf } from './labels.ts';

const STATE_MEANINGS: Record<Assessment['state'], string> = {
  progressing: 'It is getting on with its work.',
  waiting: 'It is waiting for something that will come.',
  stuck: 'It will never finish: it hangs, is deadlocked, or waits for input that nobody will give.',
  looping: 'It repeats the same failing step without end.',
};
const IS_SERVICE = 'Is it a long-lived service, such as a dev server or a watcher, that is running normally?';

export function itemQuestion(
  item: RunningItem,
  output: { text: string; at: number | null },
  now: number,
): Question<Omit<Assessment, 'byJudge'>> {
  const instructions = 'A coding agent working unattended started this, and it has not ended. How is it doing?';
  const share = z.number().min(0).max(1);
  return {
    instructions: `${instructions}\n${listed(STATE_MEANINGS)}\nAnswer with one JSON object: "state", one of those labels; "confidence", from 0 to 1; "service", from 0 to 1 (${IS_SERVICE}); and "reason", one short sentence.`,
    material: [
      `Tool: ${clip(item.tool, 60)}${item.inBackground ? ', in the background' : ''}`,
      `Command: ${clip(item.command ?? '(none)', EXCERPT.task)}`,
      `Running for: ${durationText(now - item.startedAt)}`,
      output.at === null
        ? 'No output could be read.'
        : `Last output: ${durationText(now - output.at)} ago\n${maskSecrets(output.text).slice(-EXCERPT.output)}`,
    ].join('\n'),
    schema: z.object({
      state: oneOf(COMMAND_STATES),
      confidence: share,
      service: share,
      reason: z.string().default(''),
    }),
    choices: {
      state: { type: 'choice', instructions, criteria: STATE_MEANINGS },
      service: { type: 'noul', instructions: IS_SERVICE },
    },
    fromChoices: ({ state, service }) => ({
      state: state?.choice,
      confidence: state?.confidence,
      service: service?.noul,
      reason: STATE_MEANINGS[state?.choice as Assessment['state']],
    }),
  };
}
