import { expect, it } from 'vitest';
import { providerOf } from '../../main/actions/providers.ts';
import { fingerprint } from '../../main/base/fingerprint.ts';
import { Home } from '../support/home.ts';

it.each([
  [false, { variables: {} }],
  [true, { obstacle: 'it was started with a flag that may choose another provider' }],
])(
  "a client that has gone outranks an earlier one's note only if it had a provider flag: %s",
  async (flag, provider) => {
    const home = new Home();
    home.write(`.claude-watchdog/clients/providers/${fingerprint('shop')}.json`, { variables: {} });
    const session = { id: 'shop', client: { liveness: 'dead', hasProviderFlag: flag } };
    expect(await providerOf(home.places, session)).toEqual(provider);
  },
);
