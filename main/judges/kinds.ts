import * as z from 'zod';
import { errorText, plainLine } from '../base/text.ts';
import type { Places } from '../storage/places.ts';
import { Secrets } from '../storage/secrets.ts';
import { command } from './command.ts';
import { jev } from './jev.ts';
import type { AskAgent, JudgeKind, Question } from './judge.ts';
import { openai } from './openai.ts';
import { own } from './own.ts';

/** A new judge is a file, and its name here. */
const KINDS = [own, command, openai, jev];

type KindSettings = (typeof KINDS)[number]['settings'];

export const judgeSettings = z.discriminatedUnion('type', KINDS.map(({ settings }) => settings) as [KindSettings]);

export type JudgeSettings = z.infer<typeof judgeSettings>;

/** Exactly one of `answer` and `error` is null. */
export interface Judgement<Answer> {
  answer: Answer | null;
  error: string | null;
  latencyMs: number;
}

/** Asks a question, and never throws: a judge that is down, slow or talking nonsense leaves the rules in charge. */
export async function askJudge<Answer>(
  settings: JudgeSettings,
  places: Places,
  question: Question<Answer>,
  signal: AbortSignal,
  askAgent?: AskAgent,
): Promise<Judgement<Answer>> {
  const kind = KINDS.find((known) => known.settings.shape.type.value === settings.type) as JudgeKind<z.ZodObject>;
  const secrets = new Secrets(places, settings);
  const began = performance.now();
  const latencyMs = (): number => Math.round(performance.now() - began);
  try {
    const answer = await kind.create(settings, { secrets, places, askAgent })(question, signal);
    return { answer, error: null, latencyMs: latencyMs() };
  } catch (error) {
    return {
      answer: null,
      error: `The judge failed: ${plainLine(secrets.redact(errorText(error)))}`,
      latencyMs: latencyMs(),
    };
  }
}
