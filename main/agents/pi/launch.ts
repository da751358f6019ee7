import type { Launch } from '../../core/session/launch.ts';
import { type FlagTable, readFlags } from '../flags.ts';
import { fingerprintsOf } from '../variables.ts';

const FLAGS: FlagTable = {
  kept: {
    nothing: `--no-tools -nt --no-builtin-tools -nbt --no-extensions -ne --no-mcp --no-skills -ns --offline
      --no-context-files -nc --no-prompt-templates -np`,
    word: '--tools -t --exclude-tools -xt',
    path: '--extension -e --skill --prompt-template --agent-dir',
    text: '--system-prompt --append-system-prompt',
  },
  // These choose a session or a way to show it. It remembers how hard it thinks, and its model is named anew.
  dropped: {
    nothing: '--print -p --continue -c --resume -r --verbose --no-themes --approve -a --no-approve -na',
    word: '--mode --session --session-id --fork --name -n --provider --model --models --thinking --use-theme --tui-mode',
    path: '--session-dir --theme',
  },
};

/** What a client says of itself to an extension. */
export interface ClientContext {
  hasUI: boolean;
  model?: { provider: string; id: string } | undefined;
  isProjectTrusted?(): boolean;
}

/** How this client was started. Only the extension sees its arguments. */
export function launchOf(args: string[], env: NodeJS.ProcessEnv, context: ClientContext): Launch {
  const { hasUI, model } = context;
  if (hasUI) return { obstacle: 'an extension that asks for permission might not ask without its terminal' };
  if (!model) return { obstacle: 'its model is not known' };
  const launch = readFlags(args, FLAGS, true);
  if ('obstacle' in launch) return launch;
  // A project's own extensions may be what guards its tools.
  const trust = context.isProjectTrusted?.() ? '--approve' : '--no-approve';
  // Unless it is told the model, a client that cannot reach it sends the whole history to the default provider.
  const flags = [...launch.flags, trust, '--provider', model.provider, '--model', model.id];
  return { flags, variables: fingerprintsOf(env) };
}
