import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { description, version } from '../../package.json';
import { MAX_SNOOZE_MINUTES } from '../core/model/inputs.ts';
import { makeHomePrivate, type Places } from '../storage/places.ts';
import { whenIdleOption, withSetupFlags } from './setup-flags.ts';

// Commands are loaded on demand, so that `check` pays for nothing that it does not use.
const mission = () => import('./mission.ts');
const status = () => import('./status.ts');
const readiness = () => import('./readiness.ts');
const config = () => import('./config.ts');
const services = () => import('./services.ts');
const tray = () => import('./tray.ts');
const hosts = () => import('./hosts.ts');
const watch = () => import('./watch.ts');
const quieting = () => import('./quieting.ts');

const JSON_FLAG = ['--json', 'print JSON'] as const;
const LEAVE_HOME_ALONE = ['status', 'report', 'demo', 'get', 'list', 'uninstall'];

export function createProgram(places: Places): Command {
  const program = new Command('session-watchdog').description(description).version(version).exitOverride();
  program.showHelpAfterError('Run "session-watchdog --help" for the commands.');
  program.hook('preAction', async (_, action) => {
    if (LEAVE_HOME_ALONE.includes(action.name())) return;
    makeHomePrivate(places);
    (await import('../setup/hooks.ts')).tryUpdateHooks(places);
  });
  const command = (usage: string, summary: string, parent = program): Command =>
    parent.command(usage).description(summary);
  const switchAction = (): Argument => new Argument('<action>').choices(['install', 'uninstall', 'status']);

  command('tray', 'run the tray app (the default)')
    .option('--hidden', 'without opening the window')
    .action(async ({ hidden }) =>
      (await tray()).runTrayOr(hidden ? ['--hidden'] : [], async () => (await watch()).watch(places)),
    );
  command('watch', 'run the same watch in this terminal').action(async () => (await watch()).watch(places));

  withArmOptions(command('arm [name]', 'start or extend a mission')).action(async (name, options) =>
    (await mission()).arm(places, name, options),
  );
  withArmOptions(command('run <command...>', 'watch a script or an agent as one run, arming if need be'))
    .usage('[options] -- <command...>')
    .option('--name <name>', "the mission's name")
    .action(async (argv, options) => (await import('./run.ts')).runCommand(places, argv, options));
  command('disarm', 'end the mission').action(async () => (await quieting()).disarm(places));
  command('done', 'finish the session that this is run from; from a plain shell, the mission').action(async () =>
    (await quieting()).done(places),
  );
  command('ack', 'acknowledge the faults so far').action(async () => (await quieting()).acknowledge(places));
  command('snooze', 'silence pages for a while')
    .argument('<minutes>', 'how long, or "off" to cancel', (text) =>
      text === 'off' ? text : numberUpTo(MAX_SNOOZE_MINUTES)(text),
    )
    .action(async (minutes) => (await quieting()).snooze(places, minutes));
  command('answer <session> [text]', 'answer a question or a request for permission, or continue a stopped run')
    .addOption(new Option('--allow', 'show the command, and allow it if you agree; needs mayAllow').conflicts('deny'))
    .option('--deny', 'deny it; the text says why')
    .option('--request <id>', 'answer only this request, from "status --json"; --allow then does not ask')
    .action(async (session, text, options) => (await import('./answer.ts')).answer(places, session, text, options));
  command('stop <run>', 'halt a run and hold its loop, until "answer" lets it go on').action(async (run) =>
    (await import('./answer.ts')).stop(places, run),
  );

  command('status', 'show the mission, the faults and each run')
    .option(...JSON_FLAG)
    .action(async (options) => (await status()).status(places, options));
  command('check', 'take one look and send what is due, for schedulers')
    .option('--force', 'page outside the paging hours too')
    .option(...JSON_FLAG)
    .action(async (options) => (await status()).checkOnce(places, options));

  command('report', "tell last night's story")
    .option('--full', 'add whole last words, commits, the timeline and earlier nights')
    .option(...JSON_FLAG)
    .action(async (options) => (await import('./report.ts')).report(places, options));

  withSetupFlags(command('setup', 'say when you sleep, how to wake you and how much it may do')).action(async (flags) =>
    (await import('./setup.ts')).setup(places, flags),
  );
  const configGroup = command('config', 'read or change a setting, by a key such as nudge.enabled or pagers.0.topic');
  command('get [key]', 'print the value in force, with secrets masked', configGroup)
    .option(...JSON_FLAG)
    .action(async (key = '', options) => (await config()).getSetting(places, key, options));
  command(
    'set <key> <value>',
    'change it; a list or an object is JSON, and "-" reads the value from stdin',
    configGroup,
  ).action(async (key, value) => (await config()).setSetting(places, key, value));
  command('unset <key>', 'go back to the default, or remove an entry from a list', configGroup).action(async (key) =>
    (await config()).unsetSetting(places, key),
  );

  const hostsGroup = command('hosts', 'watch agents on other machines: a server, a container or WSL');
  command('add <name> [command...]', 'connect to it, and save it if it can be watched', hostsGroup)
    .usage('<name> [--node <path>] [--ssh <target> | -- <command...>]')
    .option('--ssh <target>', 'what ssh connects to, if not the name')
    .option('--node <path>', 'where Node is there')
    .action(async (name, argv, options) => (await hosts()).add(places, name, argv, options));
  command('list', 'show each one, and whether it answers', hostsGroup)
    .option(...JSON_FLAG)
    .action(async (options) => (await hosts()).list(places, options));
  command('remove <name>', 'stop watching it, and take back its hooks', hostsGroup).action(async (name) =>
    (await hosts()).remove(places, name),
  );

  command('doctor', 'check that tonight can be slept on')
    .option('--all', 'list the checks that passed too')
    .option(...JSON_FLAG)
    .action(async (options) => (await readiness()).doctor(places, options));
  command('drill', 'send a test page to every pager')
    .option('--shock', 'include real shocks')
    .option('--wait <seconds>', 'how long to wait for an acknowledgement', numberUpTo(3600), 60)
    .option(...JSON_FLAG)
    .action(async (options) => (await readiness()).drill(places, options));
  command('schedule', 'have the system run "check" every 5 minutes')
    .addArgument(switchAction())
    .option(...JSON_FLAG)
    .action(async (action, options) => (await services()).schedule(places, action, options));
  command('service', 'have systemd or launchd keep "watch" running')
    .addArgument(switchAction())
    .option(...JSON_FLAG)
    .action(async (action, options) => (await services()).service(places, action, options));
  command('uninstall', 'disarm, and take back all that was installed; your data stays').action(async () =>
    (await import('./uninstall.ts')).uninstall(places),
  );

  command('hooks', 'add our hooks, skill or extension to each agent that is in use')
    .addArgument(switchAction())
    .option('--project <dir>', 'for this project only')
    .option('--host <name>', 'on that machine, from "hosts list"')
    .option('--no-skill', 'without the agent skill')
    .option(...JSON_FLAG)
    .action(async (action, options) => (await import('./hooks.ts')).hooks(places, action, options));
  command('drift <session>', 'check a session for drift now; give its id, the start of it, or its file')
    .option('--spec <file>', "the spec, if not the mission's")
    .option(...JSON_FLAG)
    .action(async (session, options) => (await import('./drift.ts')).drift(places, session, options));
  command('import <file>', 'take over a .claude-code-supervisor.yml').action(async (file) =>
    (await import('./import.ts')).importFile(places, file),
  );

  command('demo', 'play a short night in a scratch folder, with no real pager')
    .option('--terminal', 'in this terminal, even if there is a tray')
    .action(async ({ terminal }) => {
      const inTerminal = async (): Promise<void> => (await watch()).demoInTerminal();
      await (terminal ? inTerminal() : (await tray()).runTrayOr(['--demo'], inTerminal));
    });
  return program;
}

function withArmOptions(command: Command): Command {
  return command
    .addOption(new Option('--hours <n>', 'how long it lasts').argParser(numberUpTo(30 * 24)).conflicts('until'))
    .option('--until <HH:MM>', 'when it ends', timeOfDay)
    .option('--now', 'page from now on, whatever the paging hours')
    .option(
      '--project <dir>',
      'watch only sessions in this folder, or in HOST:FOLDER (repeatable)',
      (dir, all: string[] = []) => [...all, dir],
    )
    .option('--add', 'only widen the mission: keep its projects, and do not shorten it')
    .option('--spec <file>', 'check the work against this spec')
    .option('--plan <file>', 'a Markdown file with task boxes: a run has finished when all are ticked')
    .option('--nudge', 'try to revive a stopped session before paging')
    .option('--no-nudge', 'do not, whatever the config says')
    .option('--restart', 'restart a client that is killed in mid-turn')
    .option('--no-restart', 'do not, whatever the config says')
    .option('--budget <usd>', 'page once if the mission spends more than this', dollars)
    .addOption(whenIdleOption());
}

function numberUpTo(most: number): (text: string) => number {
  return (text) => {
    const number = Number(text);
    if (number > 0 && number <= most) return number;
    throw new InvalidArgumentError(`It must be a number above 0, and at most ${most}.`);
  };
}

function dollars(text: string): number {
  const amount = Number(/^\$?(\d*\.?\d+)$/.exec(text.trim())?.[1]);
  if (amount > 0) return amount;
  throw new InvalidArgumentError('It must be an amount of US dollars above 0, such as 20 or 7.50.');
}

function timeOfDay(text: string): { hour: number; minute: number } {
  const [, hour, minute] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(text) ?? [];
  if (hour === undefined) throw new InvalidArgumentError('It must be a time on the 24-hour clock, such as 07:30.');
  return { hour: Number(hour), minute: Number(minute) };
}
