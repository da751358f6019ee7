import fs from 'node:fs';
import path from 'node:path';
import { listOrEmpty, readJsonOrNull, statOrNull } from '../../system/files.ts';
import { asObject, asText } from '../json.ts';
import { lastRecord } from '../last-record.ts';
import { JUDGE_ROLE, type OwnJudge } from '../own-judge.ts';
import { piFolder } from './layout.ts';
import { restart } from './restart.ts';

const BARE = `--print --no-session --no-tools --no-extensions --no-mcp --no-skills --no-prompt-templates
  --no-context-files --no-approve --thinking off`.split(/\s+/);

/** As patterns, by provider. Any other may have no other model, or hand it to another company. */
const SMALL_MODELS = new Map([
  ['anthropic', 'haiku'],
  ['openai', 'luna'],
  ['openai-codex', 'luna'],
]);

export const ownJudge: OwnJudge = {
  providerVariables: restart.providerVariables,

  variablesFor({ folders }, places) {
    // The judge runs without extensions, so it would pass by one that leads a provider elsewhere.
    if ([piFolder(places), ...folders.map((folder) => path.join(folder, '.pi'))].some(hasProviderExtension))
      throw new Error('an extension may choose its provider');
    return { PI_SESSION_ID: undefined, PI_SESSION_FILE: undefined };
  },

  async ask(prompt, client, { transcriptPath }) {
    const reply = asObject((await lastRecord(transcriptPath, '"role":"assistant"', '"provider":')).message);
    const [provider, used] = [asText(reply.provider), asText(reply.model)];
    if (!provider || !used) throw new Error('its provider and model are not in its transcript');
    // Unless it is told both, a client that cannot reach the model falls back on the default provider.
    const model = ['--provider', provider, '--model', SMALL_MODELS.get(provider) ?? used];
    return client([...BARE, '--system-prompt', JUDGE_ROLE, '--append-system-prompt', '', ...model], prompt);
  },
};

/** An extension is a file, or a folder with an index. What the settings load from elsewhere cannot be searched. */
function hasProviderExtension(settingsFolder: string): boolean {
  const { packages, extensions } = asObject(readJsonOrNull(path.join(settingsFolder, 'settings.json')));
  if ([packages, extensions].some((list) => Array.isArray(list) && list.length > 0)) return true;
  const folder = path.join(settingsFolder, 'extensions');
  return listOrEmpty(folder)
    .flatMap((name) => ['', 'index.ts', 'index.js'].map((index) => path.join(folder, name, index)))
    .some((file) => statOrNull(file)?.isFile() && fs.readFileSync(file, 'utf8').includes('registerProvider'));
}
