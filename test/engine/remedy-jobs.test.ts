import { expect, it } from 'vitest';
import { RemedyJobs } from '../../main/engine/remedy-jobs.ts';
import { Home } from '../support/home.ts';

const obstacle = 'its session cannot be seen';
const RELEASE = { type: 'release-run', key: 'run', sessionId: 'gone' };

it.each([
  [{ type: 'brief', sessionId: 'gone' }, [{ type: 'briefed', sessionId: 'gone', obstacle }], []],
  [{ type: 'stop-run', key: 'run', sessionId: 'gone' }, [{ type: 'stop-sent', key: 'run', obstacle }], []],
  [{ type: 'inquire', key: 'why', inquiry: { sessionId: 'gone' } }, [{ type: 'inquiry-ended', key: 'why' }], []],
  [RELEASE, [], [RELEASE]],
])('%j is not lost when its session is out of sight', async (effect, results, performed) => {
  const actions = [];
  const source = { perform: async (action) => actions.push(action) && { obstacle: null } };
  const observation = { sessions: [], sources: { at: () => source } };
  expect(await new RemedyJobs(new Home().places).do(effect, observation)).toEqual(results);
  expect(actions).toEqual(performed);
});
