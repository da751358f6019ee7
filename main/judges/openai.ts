import * as z from 'zod';
import { SECOND } from '../base/time.ts';
import { secret, serverUrl, text } from '../storage/fields.ts';
import { endpoint, jsonOf, request } from '../system/http.ts';
import { answerIn, commonSettings, contextTokens, judgeKind } from './judge.ts';
import { OLLAMA_CONTEXT, promptOf } from './prompt.ts';

const OLLAMA_PORT = /:11434(\/|$)/;

const settings = z.object({
  type: z.literal('openai').meta({ title: 'An OpenAI-compatible API' }),
  url: serverUrl,
  model: text.meta({ title: 'Model' }),
  token: secret('API key').optional(),
  contextTokens,
  ...commonSettings,
});

const replySchema = z.object({
  choices: z.array(
    z.object({
      finish_reason: z.string().nullish(),
      message: z.object({ content: z.string().nullish(), refusal: z.string().nullish() }),
    }),
  ),
});

export const openai = judgeKind(settings, (judge, { secrets }) => async (question, signal) => {
  // Some services have no /v1 in their path, and are given with the whole of it.
  const url = judge.url.endsWith('/chat/completions') ? judge.url : endpoint(judge.url, '/v1/chat/completions');
  const { $schema: _, ...schema } = z.toJSONSchema(question.schema, {
    // Strict mode knows no defaults.
    override: ({ jsonSchema }) => delete jsonSchema.default,
  });
  const { system, user } = promptOf(
    question,
    judge.contextTokens ?? (OLLAMA_PORT.test(url) ? OLLAMA_CONTEXT : Infinity),
  );
  const reply = await request(url, {
    token: judge.token && secrets.reveal(judge.token),
    timeoutMs: judge.timeoutSeconds * SECOND,
    signal,
    json: {
      model: judge.model,
      messages: [
        { role: 'system', content: system },
        { role: 'user', content: user },
      ],
      response_format: { type: 'json_schema', json_schema: { name: 'judgement', strict: true, schema } },
    },
  });
  const [choice] = replySchema.safeParse(jsonOf(reply)).data?.choices ?? [];
  if (choice?.message.refusal) throw new Error('the model refused to answer');
  if (choice?.finish_reason === 'length') throw new Error('its answer was cut off');
  return answerIn(choice?.message.content ?? '', question.schema);
});
