import { expect, it } from 'vitest';
import { pidExists } from '../../main/system/processes.ts';
import { ago, Home, until } from '../support/home.ts';
import * as record from '../support/records.ts';
import { ntfyServer } from '../support/services.ts';

it('a night runs from arm to page to ack', async () => {
  const phone = await ntfyServer();
  const pagers = [{ type: 'ntfy', url: phone.url, topic: 'night' }];
  const home = new Home().configure({ graceMinutes: 0, pavlokAfterMinutes: 0, pagers });
  const shocks = home.blockingPavlok();
  const client = home.register('shop');
  home.append('shop', [record.prompt(ago(2)), record.step(ago(1)), record.call(ago(0), 'c')]);
  await home.watch();
  expect(await home.cli('arm', 'Clear the board')).toMatchObject({
    code: 0,
    out: expect.stringContaining('covers 1 run'),
  });
  expect((await home.json('status')).incident).toBeNull();

  process.kill(client, 'SIGKILL');
  const { pid } = await until(() => phone.pages().length > 0 && shocks()[0]);
  expect([phone.texts(), pidExists(pid)]).toEqual([[expect.stringContaining('Claude died mid-turn')], true]);

  expect((await home.cli('ack')).code).toBe(0);
  await until(() => !pidExists(pid));
  expect((await home.json('status')).incident).toMatchObject({ acknowledged: true, pagesSent: 1 });
  expect((await home.cli('disarm')).out).toBe('Disarmed.\n');
  expect([phone.pages().length, shocks().length]).toEqual([1, 1]);
});
