import { groupBy } from '../base/lists.ts';
import { errorText } from '../base/text.ts';
import { durationText, MINUTE } from '../base/time.ts';
import { type SessionFacts, sessionName } from '../core/session/facts.ts';
import type { PassResult } from '../engine/pass-result.ts';
import type { Pager } from '../pagers/chain.ts';
import type { Places } from '../storage/places.ts';
import { tookTestPageSince } from './drill-results.ts';
import { type Finding, fail, fixButton, grave, ok, settingsAt, warn } from './finding.ts';
import type { ServiceFailure } from './probe-services.ts';
import { namesText } from './run-readiness.ts';

// The readiness list's lines about services beyond this computer.

const PAGER_SETTINGS = settingsAt('Waking me');

/** `drilled` is what the last test pages showed. */
export function pagerBeyondComputer({ observation: { pagers, config } }: PassResult, drilled: Finding | null): Finding {
  const broken = pagers.find((pager) => pager.defect());
  if (broken)
    return fail(
      `${broken.name} cannot page: ${broken.defect()}`,
      'Mend its settings, then run: session-watchdog drill',
      PAGER_SETTINGS,
    );
  if (pagers.length === 0) {
    return fail(
      'Nothing can wake you but this computer',
      'Add your phone under Settings, or run: session-watchdog setup',
      PAGER_SETTINGS,
    );
  }
  if (drilled?.status === 'fail') return drilled;
  const labels = pagers.map(({ name, afterMinutes }) =>
    afterMinutes > 0 ? `${name} (after ${durationText(afterMinutes * MINUTE)})` : name,
  );
  const names = `Pages go to ${labels.join(', ')}`;
  const isButtonLockedOut = config.settings.pagers.some(
    (pager) => pager.type === 'ntfy' && (pager.token || /\/\/[^/]*@/.test(pager.url)) && !pager.ackToken,
  );
  if (!isButtonLockedOut) return ok(names);
  return warn(
    `${names}, but ntfy's Acknowledge button has no token`,
    'Set ackToken, or let everyone write to the topic that ends in -ack.',
    PAGER_SETTINGS,
  );
}

export function heartbeat({ observation, decision }: PassResult, probed: ServiceFailure[]): Finding {
  const settings = observation.config.settings.heartbeat;
  const found = probed.find(({ name }) => name === 'heartbeat');
  const last = decision.state.heartbeat;
  const isOfTheseSettings = observation.heartbeat && last.purpose.endsWith(observation.heartbeat.identity);
  const error = found && !found.isOnlySlow ? found.text : isOfTheseSettings && last.error;
  if (!settings)
    return warn(
      'If this computer sleeps or goes offline, nobody is told',
      'Set up a heartbeat under Settings: an alarm that rings when this computer falls silent.',
      observation.config.settings.pagers.some(({ type }) => type === 'ntfy')
        ? fixButton('Wake me if it does', { type: 'add-heartbeat' })
        : PAGER_SETTINGS,
    );
  if (error)
    return fail(
      `The alarm for when this computer goes offline is failing: ${error}`,
      'Check its address and token under Settings.',
      PAGER_SETTINGS,
    );
  if (found) return warn(`The alarm for when this computer goes offline is slow: ${found.text}`, 'Check the network.');
  if (settings.type === 'healthchecks' && !settings.apiKey) {
    return warn(
      'Healthchecks cannot be paused, so it will ring after each night',
      'Give it a read-write apiKey.',
      PAGER_SETTINGS,
    );
  }
  return ok(`If this computer sleeps or goes offline, ${settings.type} tells you`);
}

/** What a probe found just now, or else what went wrong when the pager was last used. */
export function pagersAnswer(
  { observation: { pagers }, decision }: PassResult,
  probed: ServiceFailure[],
  places: Places,
): Finding | null {
  const troubles = pagers.flatMap((pager) => {
    const { name } = pager;
    const now = probed.find((trouble) => trouble.name === name);
    const before = decision.state.pagerTroubles.find((trouble) => trouble.pager === name);
    if (now) return `${name}: ${now.text}`;
    if (!before || tookTestPageSince(before.at, pager, places)) return [];
    return `${name}, at ${decision.clock(before.at)}: ${before.text}`;
  });
  if (troubles.length === 0) return null;
  const isDown = ({ name }: Pager): boolean => probed.some((trouble) => trouble.name === name && !trouble.isOnlySlow);
  const isGrave = troubles.length === pagers.length || pagers.some(isDown);
  return (pagers.every(isDown) ? fail : isGrave ? grave : warn)(
    `A page may not reach you. ${troubles.join('; ')}`,
    'Check its address, its token and the network, then run: session-watchdog drill',
    PAGER_SETTINGS,
  );
}

/** What went wrong when it was last asked, or else which running sessions the judge `own` could not be asked about. */
export async function judgeAnswers({ decision, observation }: PassResult): Promise<Finding | null> {
  const { judge } = observation.config.settings;
  const error = judge && decision.state.mission?.judging.error;
  const settings = settingsAt('What it may do');
  if (error) return warn(error, 'Check the judge under Settings. Meanwhile the rules are in charge.', settings);
  if (judge?.type !== 'own') return null;
  const obstacleTo = async (session: SessionFacts): Promise<{ name: string; obstacle: string }[]> => {
    const obstacle = await observation.sources.get(session.source)?.obstacleToAsking(session.id).catch(errorText);
    return obstacle ? [{ name: sessionName(session), obstacle }] : [];
  };
  const living = observation.sessions.filter(({ client }) => client?.liveness === 'alive');
  const obstacles = (await Promise.all(living.map(obstacleTo))).flat();
  if (obstacles.length === 0) return ok("An unclear ending is put to the run's own agent");
  const reasons = [...groupBy(obstacles, ({ obstacle }) => obstacle)].map(
    ([obstacle, sessions]) => `${obstacle} · ${namesText(sessions, decision.runs)}`,
  );
  return warn(
    `The agent cannot be asked whether its work is done: ${reasons.join('; ')}`,
    'Start the watchdog from the same shell as the agent, or choose another judge. Meanwhile the rules are in charge.',
    settings,
  );
}
