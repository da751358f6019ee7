import * as z from 'zod';
import { SECOND } from '../base/time.ts';
import { secret, serverUrl } from '../storage/fields.ts';
import { endpoint, jsonOf, request } from '../system/http.ts';
import { commonSettings, judgeKind, MATERIAL_IS_DATA } from './judge.ts';

const settings = z.object({
  type: z.literal('jev').meta({ title: 'Jev' }),
  token: secret('API key'),
  url: serverUrl.default('https://api.typesafe.ai'),
  ...commonSettings,
});

const replySchema = z.object({
  answers: z.record(z.string(), z.object({ choice: z.string(), confidence: z.number(), noul: z.number() }).partial()),
});

export const jev = judgeKind(settings, (judge, { secrets }) => async (question, signal) => {
  const questions = Object.entries(question.choices).map(([name, asked]) => [
    name,
    { ...asked, instructions: `${asked.instructions} ${MATERIAL_IS_DATA}` },
  ]);
  const reply = await request(endpoint(judge.url, '/v1/systemone'), {
    token: secrets.reveal(judge.token),
    timeoutMs: judge.timeoutSeconds * SECOND,
    signal,
    json: { model: 'jev-latest', state: question.material, questions: Object.fromEntries(questions) },
  });
  const answers = replySchema.safeParse(jsonOf(reply)).data?.answers;
  const answer = answers && question.schema.safeParse(question.fromChoices(answers)).data;
  if (answer === undefined) throw new Error('its answer holds no valid verdict');
  return answer;
});
