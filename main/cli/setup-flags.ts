import { type Command, Option } from 'commander';
import type { RemedyPreset } from '../contract/requests.ts';
import { WHEN_IDLE, type WhenIdle } from '../core/policy.ts';

/** What `setup` is told beforehand. With a person there, it asks or sets what is left out. */
export interface SetupFlags {
  yes?: boolean;
  hours?: string;
  timeZone?: string;
  /** A server, or whether to use the usual one. */
  ntfy?: string | boolean;
  wristband?: boolean;
  login?: boolean;
  service?: boolean;
  schedule?: boolean;
  hooks?: boolean;
  heartbeat?: boolean;
  drill?: boolean;
  whenIdle?: WhenIdle;
  /** The bot's token. */
  telegram?: string | false;
  telegramServer?: string;
  telegramChat?: string;
  telegramAnswers?: boolean;
  remedies?: RemedyPreset;
  restart?: boolean;
}

const PRESETS: RemedyPreset[] = ['watch', 'revive', 'answer'];

export const whenIdleOption = (): Option =>
  new Option('--when-idle <what>', 'when every run has come to rest').choices(WHEN_IDLE);

export function withSetupFlags(command: Command): Command {
  const yesOrNo = (flag: string, summary: string): Command =>
    command.option(`--${flag}`, summary).addOption(new Option(`--no-${flag.split(' ')[0]}`).hideHelp());
  command
    .option('-y, --yes', 'ask nothing: do what the flags say, and leave the rest as it is')
    .option('--hours <from-to>', 'when you sleep, such as 23-7')
    .option('--time-zone <zone>', 'where you sleep, such as Europe/Berlin');
  yesOrNo('ntfy [server]', 'page your phone through ntfy, on a new random topic');
  yesOrNo('wristband', 'let a Pavlok wristband shock you');
  yesOrNo('login', 'start the tray app at login');
  yesOrNo('service', 'keep "watch" running as a service');
  yesOrNo('schedule', 'install the outside check');
  yesOrNo('hooks', "add the hooks, the skill and the extension to your agents' settings");
  yesOrNo('heartbeat', 'ring through ntfy if this machine goes silent');
  yesOrNo('drill', 'send a test page, and wait a minute for its acknowledgement');
  command.addOption(whenIdleOption());
  yesOrNo('telegram <token>', 'pair a phone with this bot; give the token as file:PATH or env:NAME');
  command
    .option('--telegram-server <url>', "a server other than Telegram's own")
    .option('--telegram-chat <id>', 'use this chat, and do not wait for a phone to pair');
  yesOrNo('telegram-answers', 'send questions, commands and last words there, and take your answers');
  command.addOption(
    new Option(
      '--remedies <preset>',
      "only watch; nudge, and ask the run's own agent, which installs the hooks; or also let you answer",
    ).choices(PRESETS),
  );
  yesOrNo('restart', 'restart a client that is killed in mid-turn');
  return command
    .addHelpText('after', '\nTo say no to a step, put "no-" before its flag, as in --no-drill.')
    .hook('preAction', () => {
      const clash = clashIn(command.opts());
      if (clash) command.error(`error: ${clash}`);
    });
}

/** A preset must not silently undo another flag, nor a flag go unheeded. */
function clashIn(flags: SetupFlags): string | null {
  const { remedies, hooks, telegram, telegramAnswers, telegramChat, telegramServer } = flags;
  if (remedies && remedies !== 'watch' && hooks === false) return `--remedies ${remedies} installs the hooks`;
  if (remedies && telegramAnswers !== undefined && telegramAnswers !== (remedies === 'answer'))
    return `--remedies ${remedies} switches answers from Telegram ${telegramAnswers ? 'off' : 'on'}`;
  if (!telegram && (telegramAnswers || telegramChat || telegramServer)) return 'the Telegram flags need --telegram';
  return null;
}
