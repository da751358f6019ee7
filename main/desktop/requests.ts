import fs from 'node:fs';
import { clipboard, dialog, type IpcMainInvokeEvent, ipcMain } from 'electron';
import { errorText } from '../base/text.ts';
import { clockText } from '../base/time.ts';
import { SettingRefused } from '../config/editor.ts';
import { type Answer, type Reply, type Request, requestSchema } from '../contract.ts';
import { answerAndWait } from '../engine/answering.ts';
import { History } from '../report/history.ts';
import { addNtfyHeartbeat, addNtfyPager, introduce, subscriptionOf } from '../setup/first-run.ts';
import { setInvolvement } from '../setup/involvement.ts';
import { TelegramPairing } from '../setup/pairing.ts';
import { readSwitches, setSwitch } from '../setup/switches.ts';
import { REQUEST_CHANNEL } from './channels.ts';
import type { Desk } from './desk.ts';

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
  'involve',
  'add-ntfy',
  'add-heartbeat',
  'begin-pairing',
];

/** The one door from the windows: it checks who asks, and what. */
export function answerRequests(desk: Desk): void {
  const handlers = handlersFor(desk);
  ipcMain.handle(REQUEST_CHANNEL, async (event: IpcMainInvokeEvent, raw: unknown): Promise<Reply<Request['type']>> => {
    const request = requestSchema.safeParse(raw).data;
    const isTrusted = desk.windows.owns(event.sender) && event.senderFrame === event.sender.mainFrame;
    if (!isTrusted || !request) return { error: 'That request is not allowed.' };
    if (desk.isDemo && NOT_IN_DEMO.includes(request.type))
      return { error: 'The demo changes no settings and sends nothing.' };
    try {
      const answer = await handlers[request.type](request as never, desk.windows.isPopup(event.sender));
      return { answer };
    } catch (error) {
      return { error: error instanceof SettingRefused ? error.complaint.text : errorText(error) };
    }
  });
}

function handlersFor(desk: Desk): Handlers {
  const { resident, places, machine, windows } = desk;
  const view = async () => desk.view(resident.latest ?? (await resident.refresh()));
  const history = new History(places.home, resident.world.sources);
  /** What was typed and is not saved yet outlives the window, though not the app. */
  const drafts = new Map<string, string>();
  const pairings = new Map<number, TelegramPairing>();
  // A look holds the config with its secrets, so it is never the answer.
  const settle = async (work: Promise<unknown>): Promise<void> => void (await work);
  /** A change to the config is in force, and shown, before it is answered. */
  async function changing(change: () => unknown): Promise<void> {
    await change();
    await resident.refresh();
  }

  return {
    view,
    arm: (request) => desk.arm(request),
    disarm: (order) => settle(resident.submit(order)),
    'arm-tonight': () => desk.armTonight(),
    'dismiss-reminder': (order) => settle(resident.submit(order)),
    ack: (order, fromPopup) => settle(resident.submit({ ...order, by: fromPopup ? 'the popup' : 'the window' })),
    'cancel-snooze': (order) => settle(resident.submit(order)),
    snooze: (order) => settle(resident.submit(order)),
    'leave-out': (order) => settle(resident.submit(order)),
    answer: (answer, fromPopup) =>
      answerAndWait(
        { ...answer, by: fromPopup ? 'the popup' : 'the window', sender: 'owner' },
        { give: (order) => resident.submit(order), look: () => resident.refresh() },
      ),
    readiness: () => desk.readiness(),

    async drill({ target }) {
      const mayShock = target === 'pavlok';
      const question = {
        type: 'warning' as const,
        message: 'This test gives a real shock.',
        buttons: ['Cancel', 'Shock me'],
        cancelId: 0,
      };
      if (mayShock && (await dialog.showMessageBox(windows.openMain(), question)).response !== 1) return;
      await desk.runDrill(target, mayShock);
    },

    'answer-drill': () => desk.answerDrill(),

    async pick({ what }) {
      const { filePaths } = await dialog.showOpenDialog(windows.openMain(), {
        properties: [what === 'folder' ? 'openDirectory' : 'openFile'],
      });
      return filePaths[0] ?? null;
    },

    copy: ({ text }) => clipboard.writeText(text),

    async nights() {
      const { prices, timeZone } = (resident.latest ?? (await resident.refresh())).surroundings.config.settings;
      const ownClock = (time: number, now: number): string => clockText(time, now, timeZone, true);
      return history.nights({ now: Date.now(), prices, ownClock: (await view()).hour12 ? ownClock : undefined });
    },

    settings: () => desk.settings.form(),
    set: ({ path, entry = null, value }) => changing(() => desk.change({ path, entry }, value)),
    undo: () => changing(() => desk.settings.undo()),
    involve: ({ involvement }) =>
      changing(async () =>
        setInvolvement(machine, (await resident.refresh()).surroundings.config.settings, involvement),
      ),
    'protect-config': () => fs.chmodSync(places.config, 0o600),
    drafts: () => Object.fromEntries(drafts),
    draft: ({ key, json }) => void (json === undefined ? drafts.delete(key) : drafts.set(key, json)),
    switches: () => readSwitches(machine),
    switch: ({ name, on }) => setSwitch(machine, name, on),
    prefer: ({ preferences }) => desk.prefer(preferences),
    introduction: async () => introduce(await resident.refresh(), places),
    'add-ntfy': ({ server }) => changing(() => addNtfyPager(places, server)),
    subscription: ({ entry }) => subscriptionOf(desk.settings.written(entry), places),

    async 'begin-pairing'({ entry }) {
      const pairing = new TelegramPairing(desk.settings.written(entry), places);
      pairings.set(entry, pairing);
      return pairing.begin();
    },

    async 'finish-pairing'({ entry }) {
      const owner = await pairings.get(entry)?.findOwner();
      // The entry says which pager it is, wherever that has moved to.
      if (owner) await changing(() => desk.change({ path: ['pagers', 0, 'chatId'], entry }, owner.chatId));
      return owner?.name ?? null;
    },

    'add-heartbeat': () => changing(async () => addNtfyHeartbeat(places, await resident.refresh())),
  };
}
