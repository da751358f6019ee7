import { setTimeout as sleep } from 'node:timers/promises';
import { renderUnicodeCompact } from 'uqr';
import { SECOND } from '../base/time.ts';
import { editConfig } from '../config/editor.ts';
import { USUAL_TELEGRAM_SERVER } from '../pagers/telegram-client.ts';
import { TelegramPairing } from '../setup/pairing.ts';
import type { Places } from '../storage/places.ts';
import { say } from './output.ts';

/** Gives the line that was typed, or null once the input has run out. */
export type Ask = (question: string) => Promise<string | null>;

/** The step of `setup` that adds a Telegram pager for its owner's own chat. */
export async function pairTelegram(places: Places, ask: Ask): Promise<void> {
  say('In Telegram, send /newbot to @BotFather. Each computer needs a bot of its own.');
  const token = await ask('The token that it gives you:');
  const url = (await ask(`Server [${USUAL_TELEGRAM_SERVER}]:`)) || undefined;
  const pairing = new TelegramPairing({ token, url }, places);
  const { link, bot, message } = await pairing.begin();
  console.log(renderUnicodeCompact(link, { border: 2 }));
  say(`Scan this with your phone and press Start, or send ${bot} this message: ${message}`, 'Waiting for it…');

  let owner = await pairing.findOwner();
  while (!owner) owner = await sleep(2 * SECOND).then(() => pairing.findOwner());
  say(`Paired with ${owner.name}.`);
  const reply = await ask('Send the question, command or last words there, and take your answers? [Y/n]');
  const answers = reply !== null && /^(y|$)/i.test(reply);
  const pager = { type: 'telegram', token, url, chatId: owner.chatId, details: answers, answers };
  editConfig(places, [{ path: ['pagers', -1], value: pager }]);
}
