import { app } from 'electron';
import { errorText } from '../base/text.ts';
import { MINUTE, SECOND } from '../base/time.ts';
import { FormEditor } from '../config/form-editor.ts';
import { markerPathOf } from '../config/loading.ts';
import { WHEN_IDLE_WORDS } from '../config/settings.ts';
import type { ReadinessReport } from '../contract/readiness.ts';
import type { DrillTarget } from '../contract/requests.ts';
import type { SettingAddress } from '../contract/settings.ts';
import type { View } from '../contract/view.ts';
import type { ArmRequest } from '../core/model/mission-plan.ts';
import { countLabels } from '../core/runs/standing.ts';
import { moveMarker, writeMarker } from '../engine/arming.ts';
import { EngineLoop } from '../engine/loop.ts';
import type { PassResult } from '../engine/pass-result.ts';
import type { Pager } from '../pagers/chain.ts';
import { pagerToDrill, pavlokToDrill, runDrill } from '../setup/drill.ts';
import { passMayAllowToHooks } from '../setup/hooks.ts';
import { passMayAllowToHosts } from '../setup/host-hooks.ts';
import { type Machine, thisMachine } from '../setup/machine.ts';
import { probeSparingly } from '../setup/probe-services.ts';
import { checkReadiness } from '../setup/readiness.ts';
import { remedyPresetOf, remedyPresetOptions } from '../setup/remedy-presets.ts';
import { keepUnaskedWristbandOff } from '../setup/wristband.ts';
import type { Places } from '../storage/places.ts';
import { signatureOf, statOrNull } from '../system/files.ts';
import { pagingLine } from '../views/paging-line.ts';
import { nextSteps } from '../views/requests.ts';
import { rowsOf } from '../views/rows.ts';
import { armingNotice } from './arming-notice.ts';
import { unseenNight } from './morning.ts';
import { notify } from './notifications.ts';
import { isAtKeyboard, keepAwake } from './power.ts';
import { PreferenceStore } from './preferences.ts';
import { TrayIcon } from './tray.ts';
import { Windows } from './windows.ts';
import { headlineOf, planSentences, usesHour12 } from './wording.ts';

const LIVE_EVERY = 3 * SECOND;

/** Ties the engine to the tray and the windows. Both only show its snapshot, and hand it commands. */
export class TrayApp {
  readonly loop: EngineLoop;
  readonly machine: Machine;
  readonly settings: FormEditor;
  readonly windows = new Windows(() => void this.loop.submit({ type: 'dismiss-reminder' }));
  readonly preferences = new PreferenceStore();
  hour12 = false;
  private readonly tray: TrayIcon;
  private readonly locale = systemLocale();
  private drill: View['drill'] = null;
  private drilling: { stop: AbortController; isAnswered: boolean; pagers: Pager[] } | null = null;
  private liveTimer: NodeJS.Timeout | undefined;
  private narration: string | null = null;

  constructor(
    readonly places: Places,
    readonly isDemo: boolean,
  ) {
    this.machine = thisMachine(places);
    this.settings = new FormEditor(places);
    const frontend = {
      role: 'tray',
      hasPopup: true,
      atKeyboard: isAtKeyboard,
      hour12: () => this.hour12,
      notify: (text: string) => this.notify(text),
    } as const;
    this.loop = new EngineLoop(places, frontend, isDemo ? [] : undefined);
    this.loop.on('pass', () => this.show());
    app.on('browser-window-focus', () => this.loop.latest && void this.loop.refresh());
    this.prefer(isDemo ? { welcomed: true } : {});

    const notifyError = (error: unknown): void => this.notify(errorText(error));
    this.tray = new TrayIcon({
      arm: () => this.armTonight().catch(notifyError),
      submit: (userCommand) => this.loop.submit(userCommand).catch(notifyError),
      openWindow: () => this.windows.openMain(),
      togglePanel: (icon) => this.windows.panel.toggle(icon, this.loop.latest?.snapshot),
    });
  }

  view(pass: PassResult): View {
    const { snapshot, decision } = pass;
    const { mission } = decision;
    const { settings } = pass.observation.config;
    const own = {
      'nudge.enabled': mission?.nudge,
      'restart.enabled': mission?.restart,
      whenIdle: mission?.whenIdle,
      budgetUsd: mission?.budgetUsd,
    };
    const usable = pass.observation.pagers.filter((pager) => !pager.defect());
    const hasWristband = usable.some(({ shocks }) => shocks);
    const { drill, locale, hour12, places } = this;
    return {
      snapshot,
      drill,
      preferences: this.preferences.current,
      locale,
      hour12,
      settingsStamp: signatureOf(statOrNull(places.config)),
      headline: headlineOf(snapshot),
      countLabels: countLabels(snapshot.counts),
      pagingLine:
        mission && pagingLine(snapshot, decision.desktopClock) + (snapshot.timeZone ? ` (${snapshot.timeZone})` : ''),
      // Made only when they are read, as the tray does not need them.
      get rows() {
        return rowsOf(snapshot.runs, decision);
      },
      ringingFor: snapshot.incident?.ringing ? [...(decision.state.alarm?.faultKeys ?? [])] : [],
      nextSteps: nextSteps(decision),
      whenIdleOptions: Object.entries(WHEN_IDLE_WORDS).map(([value, label]) => ({ value, label })),
      remedyPreset: { chosen: remedyPresetOf(settings), options: remedyPresetOptions(settings) },
      usual: {
        nudge: settings.nudge.enabled,
        restart: settings.restart.enabled,
        whenIdle: settings.whenIdle,
        budgetUsd: settings.budgetUsd ?? null,
      },
      overridden: Object.entries(own).flatMap(([key, value]) => (value === undefined ? [] : key)),
      plan: planSentences(snapshot, decision, usable, hour12),
      wristband: settings.wristband ? (hasWristband ? 'on' : 'none') : 'off',
      unseenNight: unseenNight(decision, this.preferences.current.nightSeen),
      demo: this.narration,
    };
  }

  async arm(request: ArmRequest): Promise<void> {
    // The tray's menu can arm before the first run has asked about the wristband.
    if (!this.preferences.current.welcomed) keepUnaskedWristbandOff(await this.loop.refresh(), this.places);
    await writeMarker(this.places, await this.loop.refresh(), request);
    await this.loop.refresh();
  }

  async readiness(): Promise<ReadinessReport> {
    return checkReadiness(await this.loop.refresh(), this.machine);
  }

  async change(address: SettingAddress, value: unknown): Promise<void> {
    const { places, loop } = this;
    const edit = (): void => this.settings.set(address, value);
    if (address.path[0] !== 'markerPath') edit();
    else moveMarker(places, await loop.refresh(), markerPathOf(value?.toString().trim(), places), edit);
    if (address.path[0] === 'mayAllow') {
      passMayAllowToHooks(places);
      this.tellHostsOfMayAllow();
    }
    // A test's result says nothing of the pager that it has become.
    if (address.entry !== null && this.drill?.target === address.entry) this.endDrill();
  }

  /** The window does not wait for this, as a host that is away takes long to fail. */
  tellHostsOfMayAllow(): void {
    void passMayAllowToHosts(this.places).then((left) => left.length > 0 && this.notify(left.join('\n')));
  }

  private async pagersToDrill(target: DrillTarget): Promise<Pager[]> {
    const pass = await this.loop.refresh();
    if (target === null) return pass.observation.pagers;
    if (target === 'pavlok') return pavlokToDrill(pass, this.places);
    return [pagerToDrill(pass, this.settings.written(target), this.places)];
  }

  /** A new drill ends the one before. */
  async runDrill(target: DrillTarget, mayShock: boolean): Promise<void> {
    const { loop, places } = this;
    const pagers = await this.pagersToDrill(target);
    this.endDrill();
    const drilling = { stop: new AbortController(), isAnswered: false, pagers };
    this.drilling = drilling;
    await runDrill({
      places,
      pagers,
      mayShock,
      waitMs: MINUTE,
      signal: drilling.stop.signal,
      hasPopup: target === null,
      isAnsweredHere: (startedAt) => drilling.isAnswered || (loop.latest?.decision.state.answeredAt ?? 0) >= startedAt,
      userCommand: (userCommand) => loop.submit(userCommand),
      savedState: () => loop.world.store.load({ repair: false }).state,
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
    if (this.loop.latest) void this.loop.refresh();
  }

  narrate(text: string): void {
    this.narration = text;
    this.show();
  }

  private endDrill(): void {
    this.drilling?.stop.abort();
    this.drilling = null;
    this.drill = null;
  }

  /** Arms from the tray, the panel or the reminder. They show no readiness list, so a notification sums it up. */
  async armTonight(): Promise<void> {
    await this.arm({});
    const pass = await this.loop.refresh();
    const probed = await probeSparingly(pass, this.places, 20 * SECOND);
    const { title, text, mustBeSeen } = armingNotice(await checkReadiness(pass, this.machine, probed));
    this.notify(text, title);
    if (mustBeSeen) this.windows.openMain();
  }

  private notify(text: string, title = 'Session Watchdog'): void {
    notify(title, text, () => this.windows.openMain());
  }

  /** Plain steps wait for the engine's slow tick. While a person looks, passes come sooner. */
  private keepLive(): void {
    clearTimeout(this.liveTimer);
    if (this.windows.showsRuns()) this.liveTimer = setTimeout(() => void this.loop.refresh(), LIVE_EVERY);
  }

  private show(): void {
    const pass = this.loop.latest;
    if (!pass) return;
    const tested = this.drill?.target === null && this.drilling?.pagers;
    if (tested && identitiesOf(tested) !== identitiesOf(pass.observation.pagers)) this.endDrill();
    const view = this.view(pass);
    // The popup first: it matters most, should the tray throw.
    this.windows.show(view);
    keepAwake(view.snapshot.armed);
    this.tray.show(view);
    this.keepLive();
  }
}

function identitiesOf(pagers: Pager[]): string {
  return pagers.map(({ identity }) => identity).join();
}

/** The system's language tag, or else Electron's, as a Linux locale such as "C" is none. */
function systemLocale(): string {
  try {
    return Intl.getCanonicalLocales(app.getSystemLocale())[0] ?? app.getLocale();
  } catch {
    return app.getLocale();
  }
}
