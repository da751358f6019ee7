import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { errorText } from '../base/text.ts';
import { MINUTE } from '../base/time.ts';
import type { Pairing } from '../contract/settings.ts';
import { machineName } from '../pagers/pager.ts';
import { telegramSettings } from '../pagers/telegram.ts';
import { isForwarded, TelegramClient } from '../pagers/telegram-client.ts';
import { parseWritten } from '../storage/coerce-settings.ts';
import type { Places } from '../storage/places.ts';
import { Secrets } from '../storage/secrets.ts';

const CODE_LASTS = 10 * MINUTE;

const botSettings = telegramSettings.pick({ token: true, url: true });
const meSchema = z.object({ result: z.object({ username: z.string().regex(/^\w+$/) }) });

/** Finds out who the owner is. Anybody can write to a bot, so it is whoever first sends it a code that was shown here. */
export class TelegramPairing {
  private readonly code = randomBytes(6).toString('hex');
  private readonly secrets: Secrets;
  private readonly client: TelegramClient;
  private expiresAt = Date.now() + CODE_LASTS;

  /** `written` is a pager as the config has it, which needs no chat yet. */
  constructor(written: unknown, places: Places) {
    const bot = parseWritten(botSettings, written);
    if (!bot) throw new Error('Fill in the bot token first. @BotFather on Telegram gives you one for /newbot.');
    this.secrets = new Secrets(places, bot);
    this.client = new TelegramClient(bot.url, () => this.secrets.reveal(bot.token));
  }

  begin(): Promise<Pairing> {
    return this.withoutSecrets(async () => {
      // Reading first has the bot keep messages, which it may have been told to drop.
      await this.client.readBatch();
      const { username } = meSchema.parse((await this.client.call('getMe', {})).json).result;
      return {
        bot: `@${username}`,
        link: `https://t.me/${username}?start=${this.code}`,
        message: `/start ${this.code}`,
      };
    });
  }

  /** Asks once. Null until the code has come in a private chat. */
  findOwner(): Promise<{ chatId: string; name: string } | null> {
    return this.withoutSecrets(async () => {
      if (Date.now() > this.expiresAt) throw new Error('The code has expired. Pair again for a new one.');
      for await (const updates of this.client.batches()) {
        for (const { message } of updates) {
          if (!message?.text.includes(this.code) || message.from.id !== message.chat.id || isForwarded(message))
            continue;
          const chatId = String(message.chat.id);
          const text = `This phone is paired with Session Watchdog on ${machineName()}.`;
          await this.client.call('sendMessage', { chat_id: chatId, text });
          this.expiresAt = 0;
          return { chatId, name: message.from.first_name ?? chatId };
        }
      }
      return null;
    });
  }

  private withoutSecrets<Result>(work: () => Promise<Result>): Promise<Result> {
    return work().catch((error: unknown) => {
      throw new Error(this.secrets.redact(errorText(error)));
    });
  }
}
