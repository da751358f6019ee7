import fs from 'node:fs';
import path from 'node:path';
import type { Places } from '../../storage/places.ts';
import { parseObject, readTextFile } from '../../storage/text-file.ts';
import { listOrEmpty } from '../../system/files.ts';
import { parseJson } from '../../system/http.ts';
import { asObject, asText, type Json } from '../json.ts';
import { foldersFrom, JUDGE_ROLE, type JudgedSession, type OwnJudge } from '../own-judge.ts';
import { CLOUD_VARIABLES } from '../variables.ts';
import { configFolder, PLUGIN_NAME } from './plugin/installer.ts';

const CONFIG_LIMIT = 4 * 1024 * 1024;
const AGENT = 'session-watchdog-judge';
/** Keys are not among these: without its key, a provider that is named refuses by itself. */
const PROVIDER_VARIABLES = new RegExp(
  `_BASE_URL$|^(CLOUDFLARE|GITLAB)_|^OPENCODE_(AUTH|MODELS)_|^XDG_(CONFIG|DATA)_HOME$|${CLOUD_VARIABLES.source}`,
);
/** These give it settings that are not looked into here. */
const OTHER_SETTINGS = /^OPENCODE_CONFIG/;

export const ownJudge: OwnJudge = {
  providerVariables: () => new RegExp(`${PROVIDER_VARIABLES.source}|${OTHER_SETTINGS.source}`),

  variablesFor(session, places) {
    const obstacle = obstacleTo(session, places);
    if (obstacle) throw new Error(obstacle);
    return {
      OPENCODE_DB: ':memory:',
      OPENCODE_PURE: '1',
      OPENCODE_DISABLE_PROJECT_CONFIG: '1',
      OPENCODE_DISABLE_CLAUDE_CODE: '1',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      // It would believe this over its real folder.
      PWD: undefined,
    };
  },

  async ask(prompt, client, session) {
    const { provider, model } = modelOf(session);
    const servers = Object.keys(asObject(JSON.parse(await client(['debug', 'config'])).mcp));
    const config = {
      agent: { [AGENT]: { mode: 'primary', prompt: JUDGE_ROLE, permission: { '*': 'deny' } } },
      mcp: Object.fromEntries(servers.map((name) => [name, { enabled: false }])),
      enabled_providers: [provider],
      share: 'disabled',
      snapshot: false,
    };
    // Without a title, it would ask a small model for one, perhaps at another provider.
    const args = ['run', `--agent=${AGENT}`, `--model=${provider}/${model}`, '--title=judge'];
    return client(args, prompt, { OPENCODE_CONFIG_CONTENT: JSON.stringify(config) });
  },
};

function modelOf({ transcriptPath, query }: JudgedSession): { provider: string; model: string } {
  const [row] = query?.('SELECT model FROM session WHERE id = ?', path.basename(transcriptPath)) ?? [];
  const { providerID, id } = asObject(parseJson(String(row?.model)));
  const [provider, model] = [asText(providerID), asText(id)];
  if (!provider || !model) throw new Error('its provider and model are not in its database');
  return { provider, model };
}

/** The judge has the user's own settings and no more. Whatever else could lead the run's provider elsewhere is in its way. */
function obstacleTo(session: JudgedSession, places: Places): string | null {
  const { folders, variables, query } = session;
  if (Object.keys(variables).some((name) => OTHER_SETTINGS.test(name))) return 'a variable gives it other settings';
  // This table says only which account is chosen.
  if (query?.('SELECT 1 FROM account_state WHERE active_org_id IS NOT NULL').length)
    return 'an organization may choose its provider';

  const own = configFolder(places);
  const above = folders.flatMap(foldersFrom);
  const hidden = [...above, places.userHome].map((folder) => path.join(folder, '.opencode'));
  const ownConfigs = configsIn(own, 'config.json');
  const otherConfigs = [...above, ...hidden].flatMap((folder) => configsIn(folder));
  const hasPlugins =
    [...ownConfigs, ...otherConfigs].some(({ plugin }) => Array.isArray(plugin) && plugin.length > 0) ||
    [own, ...hidden].flatMap((folder) => scriptsIn(folder, 'plugin')).some((name) => name !== PLUGIN_NAME);
  if (hasPlugins) return 'a plugin may choose its provider';
  // The client loads these even when it offers none of them.
  if ([own, path.join(places.userHome, '.opencode')].some((folder) => scriptsIn(folder, 'tool').length > 0))
    return 'its client would load your own tools';

  const { provider } = modelOf(session);
  const settingsOf = (config: Json): unknown => asObject(config.provider)[provider];
  if (otherConfigs.some(settingsOf)) return "its project's settings choose its provider";
  // One that is missing reads as empty, and an empty address as the provider's usual one.
  const named = JSON.stringify(ownConfigs.map(settingsOf)).match(/(?<=\{env:)\w+/g) ?? [];
  const lacking = named.find((name) => variables[name] === undefined);
  return lacking ? `the watchdog does not have the same ${lacking} as it had` : null;
}

function configsIn(folder: string, ...otherNames: string[]): Json[] {
  return ['opencode.json', 'opencode.jsonc', ...otherNames]
    .map((name) => path.join(folder, name))
    .filter((file) => fs.existsSync(file))
    .map((file) => {
      try {
        return parseObject(readTextFile(file, CONFIG_LIMIT));
      } catch {
        throw new Error(`${file} cannot be read`);
      }
    });
}

function scriptsIn(folder: string, kind: 'plugin' | 'tool'): string[] {
  return [kind, `${kind}s`]
    .flatMap((name) => listOrEmpty(path.join(folder, name)))
    .filter((name) => /\.[jt]s$/.test(name));
}
