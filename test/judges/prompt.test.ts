import { describe, expect, it } from 'vitest';
import { askJudge, judgeSettings } from '../../main/judges/kinds.ts';
import { driftQuestion } from '../../main/judges/questions/drift.ts';
import { Home } from '../support/home.ts';
import { serve } from '../support/services.ts';

/** 4,096 tokens of log output. Ollama drops whatever comes before them. */
const OLLAMA_KEEPS = 3 * 4096;
const turn = (text) => ({ id: 'm', at: 0, prompts: [], text, calls: [] });
const longQuestion = (filler) =>
  driftQuestion(
    'direction',
    `Build a cart. ${filler.repeat(9000)}`,
    [turn(filler.repeat(9000)), turn('Now a blog.')],
    [],
  );

const ask = (settings, question, home = new Home()) =>
  askJudge(judgeSettings.parse(settings), home.places, question, new AbortController().signal);

async function promptOverHttp(settings, question) {
  const service = await serve(() => [200, {}]);
  await ask({ type: 'openai', url: service.url, model: 'm', ...settings }, question);
  return service.requests[0].json.messages.map(({ content }) => content).join('\n');
}

async function promptOfProgram(settings, question) {
  const home = new Home();
  home.program('ollama', `fs.writeFileSync(${JSON.stringify(home.path('prompt'))}, fs.readFileSync(0))`);
  await ask({ type: 'command', ...settings }, question, home);
  return home.read('prompt');
}

describe.each(['word ', '界'])('a long prompt of "%s"', (filler) => {
  const question = longQuestion(filler);

  it.each([
    [promptOfProgram, { preset: 'ollama', model: 'm' }],
    [promptOfProgram, { command: 'ollama run m' }],
    [promptOverHttp, { contextTokens: 4096 }],
  ])('is cut in the middle to fit Ollama (%#)', async (promptOf, settings) => {
    const prompt = await promptOf(settings, question);
    expect(Buffer.byteLength(prompt)).toBeLessThan(OLLAMA_KEEPS);
    expect(prompt).toMatch(/^A coding agent.*Build a cart\..*left out for length.*Now a blog\./s);
  });

  it('is whole for a model with room, and keeps its instructions if the start is dropped after all', async () => {
    const prompt = await promptOverHttp({}, question);
    expect(prompt).toContain(question.material);
    expect(prompt.slice(-OLLAMA_KEEPS / 2)).toContain(question.instructions);
  });
});

it("a judge's error does not repeat the password in its address", async () => {
  const { url } = await serve(({ headers }) => [401, headers.authorization]);
  const settings = { type: 'openai', url: url.replace('//', '//me:hunter22@'), model: 'm' };
  expect((await ask(settings, longQuestion(''))).error).toBe(
    'The judge failed: HTTP 401, not authorised: Basic [secret]',
  );
});
