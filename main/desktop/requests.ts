import { clipboard, dialog, type IpcMainInvokeEvent, ipcMain } from 'electron';
import { type Answer, type Reply, type Request, requestSchema } from '../contract.ts';
import { errorText } from '../core/text.ts';
import { readNights } from '../report/history.ts';
import { addNtfyHeartbeat, addNtfyPager, introduce } from '../setup/first-run.ts';
import { settingsForm } from '../setup/settings-form.ts';
import { readSwitches, setSwitch } from '../setup/switches.ts';
import { editConfig, SettingRefused } from '../storage/config-editor.ts';
import { REQUEST_CHANNEL } from './channels.ts';
import type { Desk } from './desk.ts';
import { nightOnOwnClock } from './wording.ts';

type Handlers = {
  [Type in Request['type']]: (
    request: Extract<Request, { type: Type }>,
    fromPopup: boolean,
  ) => Answer<Type> | Promise<Answer<Type>>;
};

/** These reach beyond the demo's scratch folder. */
const NOT_IN_DEMO: Request['type'][] = ['switch', 'drill', 'set', 'add-ntfy', 'add-heartbeat'];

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
  // A look holds the config with its secrets, so it is never the answer.
  const settle = async (work: Promise<unknown>): Promise<void> => void (await work);

  return {
    view,
    arm: (request) => desk.arm(request),
    disarm: (order) => settle(resident.submit(order)),
    ack: (_, fromPopup) => settle(resident.submit({ type: 'ack', by: fromPopup ? 'the popup' : 'the window' })),
    snooze: (order) => settle(resident.submit(order)),
    'leave-out': (order) => settle(resident.submit(order)),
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
      const { hour12 } = await view();
      return (await readNights(places.home, Date.now())).map((night) => nightOnOwnClock(night, hour12));
    },

    settings: () => settingsForm(places),

    set({ path, value }) {
      editConfig(places, [{ path, value }]);
      return settle(resident.refresh());
    },

    switches: () => readSwitches(machine),
    switch: ({ name, on }) => setSwitch(machine, name, on),
    prefer: ({ preferences }) => desk.prefer(preferences),
    introduction: async () => introduce(await resident.refresh()),
    'add-ntfy': ({ server }) => addNtfyPager(places, server),
    'add-heartbeat': async () => addNtfyHeartbeat(places, await resident.refresh()),
  };
}
