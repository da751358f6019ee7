import { describe, expect, it } from 'vitest';
import { ConfigFile } from '../../main/config/loading.ts';
import { settingsSchema } from '../../main/config/settings.ts';
import { remedyPresetOf, remedyPresetOptions } from '../../main/setup/remedy-presets.ts';
import { Home } from '../support/home.ts';

const url = 'http://127.0.0.1:9';
const NTFY = { type: 'ntfy', url, topic: 'mine' };
const TELEGRAM = { type: 'telegram', url, token: 'made-up', chatId: '42' };
const OTHERS = [{ type: 'unheard-of' }, { type: 'webhook', url }];

/** Declines every other step of `setup`. */
async function choose(home, number, restart = '') {
  const setup = home.start(['setup']);
  const replies = [
    [/^Which\?.*\] $/, number],
    [/^Restart.*\] $/, restart],
    [/\[(Y\/n|y\/N)\] $/, 'n'],
    [/\] $/, ''],
  ];
  setup.stdout.on('data', () => {
    const [, reply] = replies.find(([question]) => question.test(setup.out.split('\n').at(-1))) ?? [];
    if (reply !== undefined) setup.stdin.write(`${reply}\n`);
    if (setup.out.includes('Done.')) setup.stdin.end();
  });
  await setup.ended;
  const { settings } = new ConfigFile(home.places).read();
  const written = JSON.parse(home.read(home.places.config));
  return { remedyPreset: remedyPresetOf(settings), restarts: settings.restart.enabled, ...written };
}

describe('the one choice', () => {
  it('switches on nudging, then answering for the phones only, and takes both back', async () => {
    const home = new Home().configure({ pagers: [...OTHERS, NTFY, TELEGRAM], whenAsked: 'decline' });
    expect(await choose(home, 2)).toMatchObject({
      remedyPreset: 'revive',
      nudge: { enabled: true, retryEveryMinutes: 10 },
      judge: { type: 'own' },
      whenAsked: 'decline',
    });
    expect((await home.json('hooks', 'status')).installed).toBe(true);

    const { remedyPreset, mayAllow, pagers } = await choose(home, 3);
    expect([remedyPreset, mayAllow]).toEqual(['answer', true]);
    expect(pagers).toEqual([
      ...OTHERS,
      { ...NTFY, summaries: true, answers: true },
      { ...TELEGRAM, summaries: true, details: true, answers: true },
    ]);

    expect(await choose(home, 1)).toMatchObject({
      remedyPreset: 'watch',
      nudge: { enabled: false },
      whenAsked: 'page',
      mayAllow: false,
      pagers: [{}, {}, { answers: false }, { details: false, answers: false }],
    });
  });

  it("leaves a mix of the user's own as it is, unless one is chosen, and then keeps its pace", async () => {
    const nudge = { enabled: true, retryEveryMinutes: 30 };
    const home = new Home().configure({ nudge, mayAllow: true, pagers: [{ ...NTFY, details: true }] });
    expect(await choose(home, '')).toMatchObject({ remedyPreset: null, nudge });
    expect(await choose(home, 3)).toMatchObject({ remedyPreset: 'answer', nudge, pagers: [{ details: true }] });
  });

  it('keeps a judge that the user has, whatever is chosen', async () => {
    const judge = { type: 'command', preset: 'ollama', model: 'llama3' };
    const home = new Home().configure({ judge });
    expect(await choose(home, 2)).toMatchObject({ remedyPreset: 'revive', judge });
    expect(await choose(home, 1)).toMatchObject({ remedyPreset: 'watch', judge });
  });

  it('never switches restarting on, which is asked by itself and ends with "Only watch"', async () => {
    const home = new Home().configure();
    expect(await choose(home, 2)).toMatchObject({ remedyPreset: 'revive', restarts: false });
    expect(await choose(home, '', 'y')).toMatchObject({ remedyPreset: 'revive', restarts: true });
    expect(await choose(home, 3)).toMatchObject({ remedyPreset: 'answer', restarts: true });
    expect(await choose(home, 1)).toMatchObject({ remedyPreset: 'watch', restarts: false });
  });

  it.each([
    [[], /No phone of yours can answer/],
    [[NTFY], /ntfy you can press Continue or Deny, but not reply or allow. The question or command is not sent/],
    [[{ ...NTFY, details: true }], /whoever can read the topic sees them/],
    [[TELEGRAM], /can reply, allow or deny\.$/],
    [[{ ...TELEGRAM, chatId: '-500' }], /group.*cannot reply or allow/],
    [[{ type: 'pushover', token: 'made-up', user: 'me' }], /Pushover can only acknowledge/],
  ])('says what the phones %j can do', (pagers, words) => {
    expect(remedyPresetOptions(settingsSchema.parse({ pagers })).at(-1).hint).toMatch(words);
  });
});
