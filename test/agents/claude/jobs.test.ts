import { expect, it } from 'vitest';
import { ago, Home } from '../../support/home.ts';
import * as record from '../../support/records.ts';

it('a background session that was closed in mid-turn is a crash, unless claude stop has ended it since', async () => {
  const home = new Home().configure();
  const jobs = { 'by-hand': ['stopped', 1], earlier: ['stopped', 9], shutdown: ['working', 1] };
  for (const [sessionId, [state, minutes]] of Object.entries(jobs)) {
    home.append(sessionId, [record.prompt(ago(3)), record.call(ago(2), 'hangs'), record.closing()]);
    home.write(`.claude/jobs/${sessionId}/state.json`, { sessionId, state, lastTerminalAt: new Date(ago(minutes)) });
  }
  const { sessions } = await home.json('status');
  expect(Object.fromEntries(sessions.map(({ id, state }) => [id, state]))).toEqual({
    'by-hand': 'exited',
    earlier: 'crashed',
    shutdown: 'crashed',
  });
});
