import * as z from 'zod';
import { SECOND } from '../base/time.ts';
import { answerIn, commonSettings, judgeKind } from './judge.ts';
import { promptText } from './prompt.ts';

const settings = z.object({
  type: z.literal('own').meta({ title: "The run's own agent" }),
  ...commonSettings,
});

export const own = judgeKind(settings, (judge, { askAgent }) => async (question, signal) => {
  if (!askAgent) throw new Error("it was not asked, as the session's client was not seen");
  const reply = await askAgent(promptText(question, Infinity), judge.timeoutSeconds * SECOND, signal);
  return answerIn(reply, question.schema);
});
