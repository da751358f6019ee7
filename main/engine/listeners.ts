import type { Problem } from '../base/problem.ts';
import type { PhoneAnswer } from '../core/model/answer.ts';
import type { Result } from '../core/model/inputs.ts';
import type { State } from '../core/model/state.ts';
import type { Pager } from '../pagers/chain.ts';
import { Listener } from '../pagers/listener.ts';
import type { Jobs } from './jobs.ts';

type Expected = Pick<State, 'alarm' | 'offers'>;

/** Whether a phone may have something to say. A request can still be answered once its alarm is acknowledged. */
export function awaitsPhones({ alarm, offers }: Expected): boolean {
  return alarm !== null || offers.length > 0;
}

/** Hears the answers to the alarm and to its offers, from each phone that they have reached. */
export class Listeners {
  private readonly byPager = new Map<string, Listener>();
  private round: Promise<void> | null = null;

  constructor(
    private readonly jobs: Jobs,
    private readonly now: () => number,
    private readonly report: (result: Result) => void,
  ) {}

  /** Call it after each pass. A pager that has quiet work under way sits out, as Pushover allows two connections. */
  update(state: Expected, pagers: Pager[], mayListen: boolean): void {
    for (const [listener, receipts] of this.listenersTo(state, pagers)) {
      if (!mayListen || (this.jobs.isBusyIn(listener.pager.name) && !listener.pager.canHold)) listener.rest();
      else if (listener.isDue) void this.jobs.start((report) => relay(listener, listener.listen(receipts), report));
    }
  }

  /** Asks every phone once, and reports when the last has answered or has been given up on. */
  ask(state: Expected, pagers: Pager[]): Promise<void> {
    const asked = this.listenersTo(state, pagers);
    if (!awaitsPhones(state)) return Promise.resolve();
    this.round ??= this.jobs.start(async (report) => {
      await Promise.all(asked.map(([listener, receipts]) => relay(listener, listener.catchUp(receipts), report)));
      this.round = null;
      if (state.alarm) report({ type: 'phones-asked', alarmId: state.alarm.id });
    });
    return this.round;
  }

  stop(): void {
    this.listenersTo({ alarm: null, offers: [] }, []);
    this.round = null;
  }

  problems(): Problem[] {
    return [...this.byPager].flatMap(([name, { trouble, hasFailed }]) =>
      trouble
        ? [{ text: `An acknowledgement from ${name} ${hasFailed ? 'cannot be read' : 'may be late'}: ${trouble}` }]
        : [],
    );
  }

  /** Also ends those of an earlier alarm or config. */
  private listenersTo({ alarm, offers }: Expected, pagers: Pager[]): [Listener, string[]][] {
    // Between alarms there is nothing to acknowledge, so the name is one that no button sends.
    const alarmId = alarm?.id ?? offers.map((offer) => `after ${offer.alarmId}`).at(-1);
    for (const [name, listener] of this.byPager) {
      if (listener.alarmId === alarmId && pagers.includes(listener.pager)) continue;
      listener.stop();
      this.byPager.delete(name);
    }
    return pagers.flatMap((pager): [Listener, string[]][] => {
      const own = offers.filter((offer) => offer.pager === pager.name && pager.choices);
      const receipts = alarm?.receipts[pager.name] ?? own.at(-1)?.receipts;
      if (!alarmId || !pager.poll || !receipts) return [];
      const listener = this.byPager.get(pager.name) ?? new Listener(pager, alarmId, this.now);
      const hear = (said: PhoneAnswer): void => this.report({ ...said, type: 'phone-answer', pager: pager.name });
      listener.answering = pager.choices ? { offers: own, hear } : null;
      this.byPager.set(pager.name, listener);
      return [[listener, receipts]];
    });
  }
}

async function relay(
  { alarmId, pager }: Listener,
  isAcknowledged: Promise<boolean>,
  report: (result: Result) => void,
): Promise<void> {
  if (await isAcknowledged) report({ type: 'phone-ack', alarmId, pager: pager.name });
}
