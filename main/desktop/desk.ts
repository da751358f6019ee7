import { app } from 'electron';
import type { DrillTarget, Readiness, View } from '../contract.ts';
import type { ArmRequest } from '../core/marker.ts';
import { errorText } from '../core/text.ts';
import { MINUTE } from '../core/time.ts';
import { writeMarker } from '../engine/arming.ts';
import type { Look } from '../engine/engine.ts';
import { Resident } from '../engine/resident.ts';
import { pagersToDrill, runDrill } from '../setup/drill.ts';
import { launcherPath } from '../setup/installation.ts';
import { type Machine, thisMachine } from '../setup/machine.ts';
import { checkReadiness } from '../setup/readiness.ts';
import type { Places } from '../storage/places.ts';
import { signatureOf, statOrNull } from '../system/files.ts';
import { notify } from './notifications.ts';
import { isAtKeyboard, keepAwake } from './power.ts';
import { PreferenceStore } from './preferences.ts';
import { TRAY_SNOOZE_MINUTES, TrayIcon } from './tray.ts';
import { Windows } from './windows.ts';
import { onOwnClock, snapshotOnOwnClock, usesHour12 } from './wording.ts';

/** Ties the engine to the tray and the windows. Both only show its snapshot, and hand it orders. */
export class Desk {
  readonly resident: Resident;
  readonly machine: Machine;
  readonly windows = new Windows();
  readonly preferences = new PreferenceStore();
  private readonly tray: TrayIcon;
  private readonly locale = systemLocale();
  private hour12 = false;
  private drill: View['drill'] = null;
  private drilling: { stop: AbortController; isAnswered: boolean } | null = null;
  private narration: string | null = null;

  constructor(
    readonly places: Places,
    readonly isDemo: boolean,
  ) {
    this.machine = thisMachine(places);
    const host = {
      role: 'tray',
      hasPopup: true,
      atKeyboard: isAtKeyboard,
      notify: (text: string) => this.notify(text),
    } as const;
    this.resident = new Resident(places, host, isDemo ? [] : undefined);
    this.resident.on('look', () => this.show());
    this.prefer(isDemo ? { welcomed: true } : {});

    const orTell = (action: () => Promise<unknown>) => (): void =>
      void action().catch((error) => this.notify(errorText(error)));
    this.tray = new TrayIcon({
      arm: orTell(() => this.armFromTray()),
      disarm: orTell(() => this.resident.submit({ type: 'disarm' })),
      acknowledge: orTell(() => this.resident.submit({ type: 'ack', by: 'the tray' })),
      snooze: orTell(() => this.resident.submit({ type: 'snooze', minutes: TRAY_SNOOZE_MINUTES })),
      open: () => this.windows.openMain(),
      quit: () => app.quit(),
    });
  }

  view({ snapshot, decision: { policy } }: Look): View {
    const { drill, locale, hour12, places } = this;
    return {
      snapshot: snapshotOnOwnClock(snapshot, hour12),
      drill,
      preferences: this.preferences.current,
      locale,
      hour12,
      settingsStamp: signatureOf(statOrNull(places.config)),
      doneCommand: `"${launcherPath(places)}" done`,
      usual: { nudge: policy.nudge.enabled, whenIdle: policy.whenIdle },
      demo: this.narration,
    };
  }

  async arm(request: ArmRequest): Promise<void> {
    writeMarker(this.places, await this.resident.refresh(), request);
    await this.resident.refresh();
  }

  async readiness(): Promise<Readiness[]> {
    const list = await checkReadiness(await this.resident.refresh(), this.machine);
    return list.map((item) => ({ ...item, text: onOwnClock(item.text, this.hour12) }));
  }

  /** A new drill ends the one before. */
  async runDrill(target: DrillTarget, mayShock: boolean): Promise<void> {
    const { resident } = this;
    const pagers = pagersToDrill(await resident.refresh(), target, this.places);
    this.drilling?.stop.abort();
    const drilling = { stop: new AbortController(), isAnswered: false };
    this.drilling = drilling;
    await runDrill({
      pagers,
      mayShock,
      waitMs: MINUTE,
      signal: drilling.stop.signal,
      hasPopup: target === null,
      isAnsweredHere: (startedAt) =>
        drilling.isAnswered || (resident.latest?.decision.state.answeredAt ?? 0) >= startedAt,
      order: (order) => resident.submit(order),
      savedState: () => resident.world.store.load({ repair: false }).state,
      onReport: (report) => {
        if (this.drilling === drilling) this.drill = { ...report, target };
        this.show();
      },
    });
  }

  /** Not an `ack`: that would silence real faults too. */
  answerDrill(): void {
    if (this.drilling) this.drilling.isAnswered = true;
  }

  prefer(changes: Parameters<PreferenceStore['change']>[0]): void {
    this.preferences.change(changes);
    this.hour12 = usesHour12(this.preferences.current.clock, this.locale);
    this.show();
  }

  narrate(text: string): void {
    this.narration = text;
    this.show();
  }

  private async armFromTray(): Promise<void> {
    await this.arm({});
    const list = await this.readiness();
    const toMend = list.filter(({ status }) => status !== 'ok');
    this.notify(
      [list.find(({ id, status }) => id === 'window' && status === 'ok'), ...toMend]
        .flatMap((item) => item?.text ?? [])
        .join('\n'),
      'Armed',
    );
    // Do Not Disturb hides notifications, and a failure must be seen before bed.
    if (toMend.some(({ status }) => status === 'fail')) this.windows.openMain();
  }

  private notify(text: string, title = 'Session Watchdog'): void {
    notify(title, onOwnClock(text, this.hour12), () => this.windows.openMain());
  }

  private show(): void {
    const look = this.resident.latest;
    if (!look) return;
    const view = this.view(look);
    // The popup first: it matters most, should the tray throw.
    this.windows.show(view);
    keepAwake(view.snapshot.armed);
    this.tray.show(view);
  }
}

/** A Linux locale such as "C" is no language tag. */
function systemLocale(): string {
  try {
    return Intl.getCanonicalLocales(app.getSystemLocale())[0] ?? app.getLocale();
  } catch {
    return app.getLocale();
  }
}
