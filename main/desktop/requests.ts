import fs from 'node:fs';
import { clipboard, dialog, ipcMain } from 'electron';
import { errorText } from '../base/text.ts';
import { clockText } from '../base/time.ts';
import { SettingRefused } from '../config/editor.ts';
import type { Answer, Reply } from '../contract/bridge.ts';
import { type Request, requestSchema } from '../contract/requests.ts';
import type { UserCommand } from '../core/model/inputs.ts';
import { answerAndWait, type EngineAccess, stopAndWait } from '../engine/answer-or-stop.ts';
import { History } from '../report/history.ts';
import { introduce, readSafeguards, setSafeguards } from '../setup/first-run.ts';
import { hooksOnHost, launcherAdvice } from '../setup/host-hooks.ts';
import { listHosts } from '../setup/host-list.ts';
import { addHost, removeHost } from '../setup/hosts.ts';
import { TelegramPairing } from '../setup/pairing.ts';
import { addNtfyHeartbeat, addNtfyPager, addTelegramPager, subscriptionOf } from '../setup/phones.ts';
import { setRemedyPreset, wantsToAnswer } from '../setup/remedy-presets.ts';
import { sshNames } from '../setup/ssh-names.ts';
import { readSwitches, setSwitch } from '../setup/switches.ts';
import { chooseWristband, keepUnaskedWristbandOff } from '../setup/wristband.ts';
import { REQUEST_CHANNEL } from './channels.ts';
import type { TrayApp } from './tray-app.ts';

type Handlers = {
  [Type in Request['type']]: (
    request: Extract<Request, { type: Type }>,
    fromPopup: boolean,
  ) => Answer<Type> | Promise<Answer<Type>>;
};

/** These reach beyond the demo's scratch folder. */
const NOT_IN_DEMO: Request['type'][] = [
  'switch',
  'drill',
  'set',
  'undo',
  'choose-remedy-preset',
  'add-ntfy',
  'add-heartbeat',
  'begin-pairing',
  'choose-wristband',
  'keep-unasked-wristband-off',
  'set-safeguards',
  'add-host',
  'remove-host',
  'host-hooks',
];

/** Serves the windows' requests, and checks who asks and what. */
export function answerRequests(trayApp: TrayApp): void {
  const handlers = handlersFor(trayApp);
  ipcMain.handle(REQUEST_CHANNEL, async (event, raw: unknown): Promise<Reply<Request['type']>> => {
    const request = requestSchema.safeParse(raw).data;
    const isTrusted = trayApp.windows.owns(event.sender) && event.senderFrame === event.sender.mainFrame;
    if (!isTrusted || !request) return { error: 'That request is not allowed.' };
    if (trayApp.isDemo && NOT_IN_DEMO.includes(request.type))
      return { error: 'The demo changes no settings and sends nothing.' };
    try {
      const answer = await handlers[request.type](request as never, trayApp.windows.isPopup(event.sender));
      return { answer };
    } catch (error) {
      return { error: error instanceof SettingRefused ? error.complaint.text : errorText(error) };
    }
  });
}

function handlersFor(trayApp: TrayApp): Handlers {
  const { loop, places, machine, windows } = trayApp;
  const latestPass = async () => loop.latest ?? (await loop.refresh());
  const history = new History(places.home, loop.world.sources);
  /** What was typed and is not saved yet outlives the window, though not the app. */
  const drafts = new Map<string, string>();
  const pairings = new Map<string, TelegramPairing>();
  // A pass holds the config with its secrets, so it is never the answer.
  const withoutResult = async (work: Promise<unknown>): Promise<void> => void (await work);
  const submit = (userCommand: UserCommand): Promise<void> => withoutResult(loop.submit(userCommand));
  const engine: EngineAccess = { give: (userCommand) => loop.submit(userCommand), dryRun: () => loop.refresh() };
  const placeOf = (fromPopup: boolean): string => (fromPopup ? 'the popup' : 'the window');
  const confirmed = (fromPopup: boolean, outcome: Promise<string>): Promise<string> =>
    fromPopup ? windows.keepPopupFor(outcome) : outcome;
  /** A change to the config is in force, and shown, before it is answered. */
  async function changing<Result>(change: () => Result | Promise<Result>): Promise<Result> {
    const result = await change();
    await loop.refresh();
    return result;
  }

  return {
    view: async () => trayApp.view(await latestPass()),
    arm: (request) => trayApp.arm(request),
    disarm: submit,
    'arm-tonight': () => trayApp.armTonight(),
    'open-window': () => void windows.openMain(),
    'dismiss-reminder': submit,
    ack: (userCommand, fromPopup) => submit({ ...userCommand, by: placeOf(fromPopup) }),
    'cancel-snooze': submit,
    snooze: submit,
    'leave-out': submit,
    answer: (answer, fromPopup) =>
      confirmed(fromPopup, answerAndWait({ ...answer, by: placeOf(fromPopup), sender: 'owner' }, engine)),
    stop: ({ sessionId }, fromPopup) =>
      confirmed(fromPopup, stopAndWait({ sessionId, by: placeOf(fromPopup) }, engine)),
    readiness: () => trayApp.readiness(),

    async drill({ target }) {
      const mayShock = target === 'pavlok';
      const question = {
        type: 'warning' as const,
        message: 'This test gives a real shock.',
        buttons: ['Cancel', 'Shock me'],
        cancelId: 0,
      };
      if (mayShock && (await dialog.showMessageBox(windows.openMain(), question)).response !== 1) return;
      await trayApp.runDrill(target, mayShock);
    },

    'answer-drill': () => trayApp.answerDrill(),

    async pick({ what }) {
      const { filePaths } = await dialog.showOpenDialog(windows.openMain(), {
        properties: [what === 'folder' ? 'openDirectory' : 'openFile'],
      });
      return filePaths[0] ?? null;
    },

    copy: ({ text }) => clipboard.writeText(text),

    async nights({ most }) {
      const { prices, hosts, timeZone } = (await latestPass()).observation.config.settings;
      const clock12 = (time: number, now: number): string => clockText(time, now, timeZone, true);
      return history.nights({ now: Date.now(), prices, hosts, ownClock: trayApp.hour12 ? clock12 : undefined }, most);
    },

    settings: () => trayApp.settings.form(),
    set: ({ path, entry = null, value }) => changing(() => trayApp.change({ path, entry }, value)),
    undo: () => changing(() => trayApp.settings.undo()),
    'choose-remedy-preset': ({ remedyPreset }) =>
      changing(async () => {
        await setRemedyPreset(machine, (await loop.refresh()).observation.config.settings, remedyPreset);
        trayApp.tellHostsOfMayAllow();
      }),
    hosts: async () => listHosts(places, await loop.refresh()),
    'ssh-names': () => sshNames(places),
    'add-host': ({ type: _, ...host }) => withoutResult(changing(() => addHost(places, host))),
    'remove-host': ({ name }) => removeHost(places, name, () => loop.refresh()),

    async 'host-hooks'({ name, on }) {
      const there = await hooksOnHost(places, name, { action: on ? 'install' : 'uninstall', byAgent: false });
      return { installed: there.installed, advice: there.installed ? launcherAdvice(there) : [] };
    },

    'protect-config': () => fs.chmodSync(places.config, 0o600),
    drafts: () => Object.fromEntries(drafts),
    draft: ({ key, json }) => void (json === undefined ? drafts.delete(key) : drafts.set(key, json)),
    switches: () => readSwitches(machine),
    switch: ({ name, on }) => changing(() => setSwitch(machine, name, on)),
    prefer: ({ preferences }) => trayApp.prefer(preferences),
    introduction: async () => introduce(await loop.refresh(), places),
    'add-ntfy': ({ server }) => withoutResult(changing(() => addNtfyPager(places, server))),
    subscription: ({ entry }) => subscriptionOf(trayApp.settings.written(entry), places),

    async 'begin-pairing'({ bot }) {
      const pairing = new TelegramPairing(typeof bot === 'number' ? trayApp.settings.written(bot) : bot, places);
      pairings.set(JSON.stringify(bot), pairing);
      return pairing.begin();
    },

    async 'finish-pairing'({ bot }) {
      const owner = await pairings.get(JSON.stringify(bot))?.findOwner();
      if (!owner) return null;
      const { chatId, name } = owner;
      await changing(() =>
        // The entry says which pager it is, wherever that has moved to.
        typeof bot === 'number'
          ? trayApp.change({ path: ['pagers', 0, 'chatId'], entry: bot }, chatId)
          : addTelegramPager(places, { ...bot, chatId }, wantsToAnswer(places)),
      );
      return name;
    },

    'choose-wristband': ({ on, token }) => changing(() => chooseWristband(places, on, token)),
    'keep-unasked-wristband-off': () => changing(async () => keepUnaskedWristbandOff(await loop.refresh(), places)),
    'set-safeguards': ({ except }) => changing(() => setSafeguards(machine, except)),
    safeguards: () => readSafeguards(machine),
    'add-heartbeat': () => changing(() => addNtfyHeartbeat(places)),
  };
}
