import { describe, expect, it } from 'vitest';
import { ConfigFile } from '../../main/config/loading.ts';
import { involvementOf } from '../../main/setup/involvement.ts';
import { Home } from '../support/home.ts';

const PHONE = { type: 'ntfy', url: 'http://127.0.0.1:9', topic: 'mine' };
const OTHERS = [{ type: 'unheard-of' }, { type: 'webhook', url: 'http://127.0.0.1:9' }];

/** Declines every other step of `setup`. */
async function choose(home, number) {
  await home.start(['setup'], { input: `${'n\n'.repeat(10)}${number}\n` }).ended;
  const involvement = involvementOf(new ConfigFile(home.places).read().settings);
  return { involvement, ...JSON.parse(home.read(home.places.config)) };
}

describe('the one choice', () => {
  it('switches on reviving, then answering for the phones only, and takes both back', async () => {
    const home = new Home().configure({ pagers: [...OTHERS, PHONE], whenAsked: 'decline' });
    expect(await choose(home, 2)).toMatchObject({
      involvement: 'revive',
      nudge: { enabled: true, retryEveryMinutes: 10 },
      restart: { enabled: true },
      whenAsked: 'decline',
    });
    expect((await home.json('hooks', 'status')).installed).toBe(true);

    const { involvement, mayAllow, pagers } = await choose(home, 3);
    expect([involvement, mayAllow]).toEqual(['answer', true]);
    expect(pagers).toEqual([...OTHERS, { ...PHONE, details: true, answers: true }]);

    expect(await choose(home, 1)).toMatchObject({
      involvement: 'watch',
      nudge: { enabled: false },
      restart: { enabled: false },
      whenAsked: 'page',
      mayAllow: false,
      pagers: [{}, {}, { details: false, answers: false }],
    });
  });

  it("leaves a mix of the user's own as it is, unless one is chosen, and then keeps its pace", async () => {
    const nudge = { enabled: true, retryEveryMinutes: 30 };
    const home = new Home().configure({ nudge });
    expect(await choose(home, '')).toMatchObject({ involvement: null, nudge });
    expect(await choose(home, 2)).toMatchObject({ involvement: 'revive', nudge });
  });
});
