import { hash } from 'node:crypto';
import * as z from 'zod';
import { SECOND } from '../base/time.ts';
import type { PhoneAnswer } from '../core/model/answer.ts';
import type { Message } from '../core/model/state.ts';
import { secret, serverUrl, text } from '../storage/fields.ts';
import { type Reply, ServiceError } from '../system/http.ts';
import {
  type Answer,
  answering,
  bodyOf,
  buttonsOf,
  DELIVERED,
  ladder,
  optionKeysOf,
  pagerKind,
  type Ringing,
  readButton,
  titleOf,
  wakes,
} from './pager.ts';
import { isForwarded, TelegramClient, type Typed, type Update, USUAL_TELEGRAM_SERVER } from './telegram-client.ts';

/** For a call that only goes along with the one that matters. */
const SHORT_TIMEOUT = { timeoutMs: 3 * SECOND };
/** A message holds 4,096 characters. */
const ROOM = { body: 3800, details: 2800 };
const STATUS = /^\s*\/?status(@\w+)?[\s?!.]*$/i;

type Offers = ReturnType<NonNullable<Ringing['offers']>>;

export const telegramSettings = z.object({
  type: z.literal('telegram').meta({ title: 'Phone: Telegram' }),
  token: secret('Bot token'),
  chatId: text.meta({ title: 'Chat id', description: 'Pairing fills it in.' }),
  url: serverUrl.default(USUAL_TELEGRAM_SERVER),
  ...ladder,
  ...answering,
});

const sentSchema = z.object({ result: z.object({ message_id: z.number() }) });

export function isPrivateChat(chatId: string): boolean {
  return /^\d+$/.test(chatId);
}

/** The label of the Acknowledge key. A key sends its label as a message, so that has to name the alarm. */
function labelFor(alarmId: string): string {
  return `Acknowledge ${hash('sha256', alarmId).slice(0, 6)}`;
}

function idOf({ chat, message_id }: Typed): string {
  return `${chat.id}/${message_id}`;
}

/** The offers that were sent before a message. The ids of a chat's messages rise, and each receipt is one. */
function offersBefore({ message_id: id }: Typed, offers: Offers): Offers {
  return offers.filter(({ receipts }) => receipts.some((receipt) => Number(receipt) < id));
}

/** The offer that a text replies to or, if it is no reply, the only one that it can be meant for. */
function offerAnsweredBy(message: Typed, offers: Offers): string | null {
  const repliedTo = message.reply_to_message?.message_id;
  if (repliedTo !== undefined) return offers.find(({ receipts }) => receipts.includes(String(repliedTo)))?.code ?? null;
  const earlier = offersBefore(message, offers);
  const last = earlier.at(-1);
  // A message whose receipt was lost may have been read all the same.
  const maybeRead = [...earlier, ...offers.filter(({ receipts }) => receipts.length === 0)];
  return last && !last.isFollowOn && maybeRead.every((offer) => offer === last || !offer.isOpen) ? last.code : null;
}

/** Whether a reply has come before the receipt of the message that it answers. The next poll reads it again. */
function awaitsReceipt(message: Typed, offers: Offers): boolean {
  const isKnownReply = message.reply_to_message !== undefined && offerAnsweredBy(message, offers) !== null;
  return !isKnownReply && offers.some(({ sendIds }) => sendIds.length > 0);
}

export const telegram = pagerKind(telegramSettings, (pager, { secrets }) => {
  const client = new TelegramClient(pager.url, () => secrets.reveal(pager.token));
  const isPrivate = isPrivateChat(pager.chatId);

  /** Anybody can write to a bot. A private chat has its user's id; in a group, whoever was paged may answer. */
  function senderOf(from: Typed['from'], where: Typed['chat'] | undefined): PhoneAnswer['from'] {
    const names = where ? [String(where.id), `@${where.username?.toLowerCase()}`] : [];
    const isThatChat = names.includes(pager.chatId.toLowerCase());
    if (!isPrivate) return isThatChat ? 'recipient' : 'stranger';
    return String(from.id) === pager.chatId && (!where || isThatChat) ? 'owner' : 'stranger';
  }

  function authorOf(message: Typed): PhoneAnswer['from'] {
    return isForwarded(message) ? 'stranger' : senderOf(message.from, message.chat);
  }

  async function lastStatusRequest(signal: AbortSignal): Promise<string | null> {
    let last: Typed | undefined;
    for await (const updates of client.batches(signal)) {
      const messages = updates.flatMap(({ message }) => message ?? []);
      last = messages.findLast((message) => STATUS.test(message.text) && authorOf(message) === 'owner') ?? last;
    }
    return last ? idOf(last) : null;
  }

  function readTyped(message: Typed, ringing: Ringing): Answer | null {
    if (STATUS.test(message.text)) return null;
    const offers = ringing.offers?.() ?? [];
    const from = authorOf(message);
    if (message.text === labelFor(ringing.alarmId)) return from === 'stranger' ? null : { type: 'acknowledge' };
    const about = { type: 'answer', messageId: idOf(message), from } as const;
    const button = readButton(message.text);
    if (offers.some(({ code }) => code === button?.code)) return button && { ...about, ...button };

    // The bot keeps a day's messages. Those from before the mission's first offer were meant for something else.
    const isOld = from !== 'stranger' && offersBefore(message, offers).length === 0;
    const isForTheBot = /^(\/[a-z]+( \w+)?|Acknowledge \w{6})$/.test(message.text) && !message.reply_to_message;
    if (offers.length === 0 || isOld || isForTheBot || from === 'recipient') return null;
    if (button) return { ...about, ...button };
    if (awaitsReceipt(message, offers)) return null;
    return { ...about, choice: 'reply', text: message.text, code: offerAnsweredBy(message, offers) };
  }

  function readPress(press: NonNullable<Update['callback_query']>, { alarmId }: Ringing): Answer | null {
    const from = senderOf(press.from, press.message?.chat);
    const button = readButton(press.data);
    if (!button && (press.data !== alarmId || from === 'stranger')) return null;
    // It only stops the button's spinner, so the answer does not wait for it.
    const text = button ? 'Received' : 'Acknowledged';
    client.call('answerCallbackQuery', { callback_query_id: press.id, text }, SHORT_TIMEOUT).catch(() => {});
    return button ? { type: 'answer', ...button, messageId: press.id, from } : { type: 'acknowledge' };
  }

  /** Telegram keeps a key's message for a day, but an inline button's press for only 150 s, which a check would miss. */
  async function sendWithKeys(content: object, message: Message): Promise<Reply> {
    const { incidentId: alarmId } = message;
    const buttons = buttonsOf(message);
    const rowsOf = <Key>(acknowledge: Key, others: Key[]): Key[][] =>
      [alarmId ? [acknowledge] : [], others].filter((row) => row.length > 0);
    const keyboard = [
      ...optionKeysOf(message).map((text) => [{ text }]),
      ...rowsOf(
        { text: labelFor(alarmId ?? '') },
        buttons.map(({ sends }) => ({ text: sends })),
      ),
    ];
    const markup =
      keyboard.length > 0 ? { keyboard, one_time_keyboard: true, resize_keyboard: true } : { remove_keyboard: true };
    try {
      return await client.call('sendMessage', { ...content, reply_markup: markup });
    } catch (error) {
      // A channel takes inline buttons only, and its id looks like a group's.
      if (isPrivate || !(error instanceof ServiceError) || error.result.status !== 'failed') throw error;
      const inline_keyboard = rowsOf(
        { text: 'Acknowledge', callback_data: alarmId },
        buttons.map(({ label, sends }) => ({ text: label, callback_data: sends })),
      );
      return client.call('sendMessage', { ...content, reply_markup: { inline_keyboard } });
    }
  }

  return {
    hears: ['recovered'],
    detailsRoom: ROOM.details,
    choices: isPrivate ? ['continue', 'reply', 'allow', 'deny', 'stop'] : ['continue', 'deny'],
    verify: () => void secrets.reveal(pager.token),
    probe: () => client.readBatch(),
    lastStatusRequest: isPrivate ? lastStatusRequest : undefined,

    async send(message) {
      const hint = message.offer?.choices.includes('reply') ? '\n\nReply to this message to answer in words.' : '';
      // Without `parse_mode`, nothing in the text is markup. A preview would have Telegram fetch an agent's address.
      const content = {
        chat_id: pager.chatId,
        text: `${titleOf(message)}\n${bodyOf(message, ROOM.body)}${hint}`,
        link_preview_options: { is_disabled: true },
      };
      if (!wakes(message) && message.kind !== 'answer') {
        await client.call('sendMessage', { ...content, disable_notification: true });
        return DELIVERED;
      }
      const reply = await sendWithKeys(content, message);
      const id = message.offer && sentSchema.safeParse(reply.json).data?.result.message_id;
      return id ? { status: 'delivered', receipt: String(id) } : DELIVERED;
    },

    async listen(ringing, { signal, onAnswer }) {
      for await (const updates of client.batches(signal)) {
        const answers = updates.flatMap(
          ({ message, callback_query: press }) =>
            (message && readTyped(message, ringing)) ?? (press && readPress(press, ringing)) ?? [],
        );
        for (const answer of answers) onAnswer(answer);
        if (answers.some(({ type }) => type === 'acknowledge')) return;
      }
    },
  };
});
