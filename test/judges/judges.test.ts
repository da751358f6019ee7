import { describe, expect, it } from 'vitest';
import { maskSecrets } from '../../main/base/masking.ts';
import { askJudge, judgeSettings } from '../../main/judges/kinds.ts';
import { driftQuestion } from '../../main/judges/questions/drift.ts';
import { itemQuestion } from '../../main/judges/questions/item.ts';
import { stopQuestion } from '../../main/judges/questions/stop.ts';
import { ago, Home } from '../support/home.ts';
import * as record from '../support/records.ts';
import { serve, TOKEN } from '../support/services.ts';

const TURNS = [{ id: 'm1', at: 0, prompts: [], text: 'All done.', calls: [] }];
const STOP = stopQuestion('Fix the cart', TURNS);
const DONE = { verdict: 'DONE', reason: 'It {is} done.' };

const ask = (settings, question = STOP, home = new Home()) =>
  askJudge(judgeSettings.parse(settings), home.places, question, new AbortController().signal);

function commandJudge(script, settings = {}) {
  const home = new Home();
  home.program('judge', script);
  return ask({ type: 'command', command: 'judge', ...settings }, STOP, home);
}

const printing = (text) => commandJudge(`console.log(${JSON.stringify(text)})`);

describe('a command judge', () => {
  const json = JSON.stringify(DONE);
  it.each([
    json,
    `Sure! {so} here:\n\`\`\`json\n${json}\n\`\`\`\nBye.`,
    json.replace('DONE', 'done'),
    JSON.stringify({ result: json }),
    `<think>{"verdict":"FINE"}</think>${json}`,
  ])('may answer %s', async (text) => expect((await printing(text)).answer).toEqual(DONE));

  it.each(['DONE', '{"verdict":"GREAT"}', json.slice(0, -3), `${json} or {"verdict":"STUCK"}`])(
    'is not believed for %s',
    async (text) => {
      expect(await printing(text)).toMatchObject({ answer: null, error: expect.stringContaining('valid verdict') });
    },
  );

  it('is given up on when it fails or is slow', async () => {
    expect((await commandJudge('console.error("no model"); process.exit(1)')).error).toBe(
      'The judge failed: exit 1: no model',
    );
    expect((await commandJudge('setInterval(() => {}, 1e6)', { timeoutSeconds: 0.5 })).error).toBe(
      'The judge failed: no result in 0.5 s',
    );
  });

  it.each([
    [{ preset: 'ollama', model: 'llama3' }, 'ollama', 'run llama3 --format json --nowordwrap'],
    [
      { command: 'claude -p', model: 'sonnet' },
      'claude',
      '-p --model sonnet --no-session-persistence --safe-mode --strict-mcp-config --tools ',
    ],
  ])('runs %j', async (settings, program, args) => {
    const home = new Home();
    const calls = home.program(program);
    await ask({ type: 'command', ...settings }, STOP, home);
    expect(calls()[0].args.join(' ')).toBe(args);
  });
});

describe('an OpenAI-compatible judge', () => {
  const isStrict = (schema) =>
    schema.type === 'array'
      ? isStrict(schema.items)
      : schema.type !== 'object' ||
        (schema.additionalProperties === false &&
          Object.entries(schema.properties).every(([key, inner]) => schema.required.includes(key) && isStrict(inner)));

  async function answering(choice, question) {
    const service = await serve(({ path, headers, json }) => {
      const isValid =
        path === '/v1/chat/completions' &&
        headers.authorization === `Bearer ${TOKEN}` &&
        isStrict(json.response_format.json_schema.schema);
      return isValid ? [200, { choices: [choice] }] : [400, { error: 'invalid' }];
    });
    return ask({ type: 'openai', url: `${service.url}/v1`, model: 'm', token: TOKEN }, question);
  }

  it('is asked with a strict schema', async () => {
    expect((await answering({ message: { content: JSON.stringify(DONE) } })).answer).toEqual(DONE);
    expect(
      (await answering({ message: { content: '{"findings":[]}' } }, driftQuestion('execution', null, TURNS, [])))
        .answer,
    ).toEqual({ findings: [] });
  });

  it('may refuse, or be cut off', async () => {
    expect((await answering({ message: { refusal: 'No.' } })).error).toContain('refused');
    expect((await answering({ finish_reason: 'length', message: { content: JSON.stringify(DONE) } })).error).toContain(
      'cut off',
    );
  });
});

it('Jev is asked a choice and a noul about a running command', async () => {
  const answers = { state: { type: 'choice', choice: 'stuck', confidence: 0.9 }, service: { type: 'noul', noul: 0.1 } };
  const service = await serve(() => [200, { answers }]);
  const question = itemQuestion({ tool: 'Bash', command: 'make', startedAt: 0 }, { text: 'Password:', at: 0 }, 600_000);
  expect((await ask({ type: 'jev', url: service.url, token: TOKEN }, question)).answer).toMatchObject({
    state: 'stuck',
    confidence: 0.9,
    service: 0.1,
  });
  expect(service.requests).toMatchObject([
    {
      path: '/v1/systemone',
      json: {
        model: 'jev-latest',
        state: expect.stringContaining('Running for: 10 min'),
        questions: { state: { type: 'choice' }, service: { type: 'noul' } },
      },
    },
  ]);
});

it.each(['openai', 'jev'])('a question to %s ends when it is called off, and no other is sent', async (type) => {
  const stop = new AbortController();
  const service = await serve(() => stop.abort());
  const settings = judgeSettings.parse({ type, url: service.url, model: 'm', token: TOKEN, timeoutSeconds: 2 });
  const { places } = new Home();
  expect((await askJudge(settings, places, STOP, stop.signal)).error).toBe('The judge failed: it was called off');
  await askJudge(settings, places, STOP, stop.signal);
  expect(service.requests).toHaveLength(1);
});

it.each([
  ['export OPENAI_API_KEY=hunter2hunter2', 'hunter2'],
  ['{\\"password\\": \\"open sesame\\"}', 'sesame'],
  ['curl -H "Authorization: Bearer abc.def-12345"', 'abc.def'],
  ['postgres://app:hunter2@db/shop', 'hunter2'],
  [`key ghp_${'a1'.repeat(18)}`, 'a1a1'],
  [JSON.stringify({ content: `one\nsk-ant-${'a1'.repeat(18)}` }), 'a1a1'],
  ['DB_PASS=hunter2 AZURE_OPENAI_KEY=hunter2', 'hunter2'],
  ['curl -u admin:hunter2 -H "Authorization: token hunter2hunter2"', 'hunter2'],
  ['mysql --password hunter2', 'hunter2'],
  ['**Password:** `open sesame`', 'sesame'],
  ['- **Password**: hunter2', 'hunter2'],
  ['`DB_PASSWORD`: `hunter2`', 'hunter2'],
  ['API key: hunter2', 'hunter2'],
  ['with Bearer abcdefgh.ijkl', 'ijkl'],
  ['with Basic YWRtaW46aHVudGVyMg==', 'YWRt'],
  ['-----BEGIN RSA PRIVATE KEY-----\nMIIEow', 'MIIEow'],
])('masks %s', (text, secret) => {
  expect(maskSecrets(text)).toContain('[masked]');
  expect(maskSecrets(text)).not.toContain(secret);
});

it.each(['Added basic validation, and basic pagination.', 'Basic Authentication works', 'Bearer authentication'])(
  'leaves %j',
  (text) => {
    expect(maskSecrets(text)).toBe(text);
  },
);

describe('check', () => {
  function cleanStop(script, env) {
    const home = new Home().configure({ judge: { type: 'command', command: 'judge' } }).arm();
    const calls = home.program(
      'judge',
      `fs.writeFileSync(${JSON.stringify(home.path('prompt'))}, fs.readFileSync(0)); ${script}`,
    );
    home.program('pavlok');
    Object.assign(home.env, env);
    const noise = Array.from({ length: 50 }, () =>
      record.step(ago(9), 'env', `DB_PASSWORD=hunter2\n${'x'.repeat(50_000)}`),
    );
    home.append('shop', [record.prompt(ago(10), 'Port the shop'), ...noise, record.finish(ago(8), 'Which database?')]);
    return { home, calls };
  }

  it('asks the judge once, with a bounded and masked excerpt, and pages on its verdict', async () => {
    const { home, calls } = cleanStop(`console.log('{"verdict":"ESCALATE","reason":"It asks."}')`, {
      SESSION_WATCHDOG_DEBUG: '1',
    });
    expect(await home.json('check')).toMatchObject({ outcome: 'paged', reason: 'shop: stopped, and needs you' });
    await home.cli('check');
    const prompt = home.read('prompt');
    expect([calls().length, prompt.length < 14_000, prompt.includes('hunter2')]).toEqual([1, true, false]);
    expect(prompt).toMatch(/Port the shop.*Which database\?/s);
    expect(home.events('judgement')).toMatchObject([{ text: expect.stringMatching(/in \d+ ms/) }]);
  });

  it('leaves the rules in charge when the judge talks nonsense', async () => {
    const { home } = cleanStop('console.log("42")');
    // By its wording, the turn ended with a question.
    expect((await home.json('check')).outcome).toBe('paged');
    expect((await home.json('status')).problems).toEqual([
      expect.stringMatching(/^The judge failed: .* The rules are in charge\.$/),
    ]);
  });
});

it('an unsure DONE from Jev finishes nothing', async () => {
  const { url } = await serve(() => [200, { answers: { verdict: { choice: 'DONE', confidence: 0.1 } } }]);
  expect((await ask({ type: 'jev', url, token: TOKEN })).answer.verdict).toBe('FINE');
});
