import * as z from 'zod';
import { SECOND } from '../base/time.ts';
import { answerIn, judgeKind, limits } from './judge.ts';
import { promptOf } from './prompt.ts';

const settings = z.object({
  type: z.literal('own').meta({ title: "The run's own agent" }),
  ...limits,
});

export const own = judgeKind(settings, (judge, { askAgent }) => async (question, signal) => {
  if (!askAgent) throw new Error("it was not asked, as the session's client was not seen");
  const { system, user } = promptOf(question, Infinity);
  return answerIn(await askAgent(`${system}\n\n${user}\n`, judge.timeoutSeconds * SECOND, signal), question.schema);
});
