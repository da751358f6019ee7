import path from 'node:path';
import { fingerprint } from '../../base/fingerprint.ts';
import { judgeFolder } from '../../storage/places.ts';
import { jsonText, replaceFile } from '../../storage/text-file.ts';
import { asObject, asText, blocksOf } from '../json.ts';
import { lastRecord } from '../last-record.ts';
import { JUDGE_ROLE, type OwnJudge, type RunClient } from '../own-judge.ts';
import { homeOf } from './layout.ts';

/** No flag takes all tools away. Some come with these settings, some with features, and the rest with the model. */
const SETTINGS = [
  'web_search="disabled"',
  'agents.enabled=false',
  'tools.update_plan.enabled=false',
  'tools.experimental_request_user_input.enabled=false',
  'notify=[]',
  'project_doc_max_bytes=0',
  'developer_instructions=""',
  'skills.include_instructions=false',
  'include_environment_context=false',
  'include_permissions_instructions=false',
  'model_reasoning_effort="low"',
];
/** These features find the login, and the way to the provider. */
const NEEDED_FEATURE = /auth|proxy/;
const SMALL_MODEL = /-(luna|mini)$/;

export const ownJudge: OwnJudge = {
  providerVariables: () => /^(OPENAI_|AZURE_OPENAI_|CODEX_\w*(URL|PORT|KEY|TOKEN))/,
  providerFlag:
    /^(-p|--(profile|oss|local-provider|ignore-user-config|remote)(=|$)|(-c|--config=)?(model_providers|profile|\w+_base_url)\S*\s*=)/,
  variablesFor: ({ transcriptPath }) => ({ CODEX_HOME: homeOf(transcriptPath), CODEX_THREAD_ID: undefined }),

  async ask(prompt, client, { transcriptPath }, places) {
    const provider = asText(
      asObject((await lastRecord(transcriptPath, '"type":"session_meta"')).payload).model_provider,
    );
    const used = asText(asObject((await lastRecord(transcriptPath, '"type":"turn_context"')).payload).model);
    if (!provider || !used) throw new Error('its provider and model are not in its transcript');
    // Another provider may have no other model, or hand it to another company.
    const model = (provider === 'openai' && (await smallModel(client))) || used;
    const catalog = path.join(judgeFolder(places), `codex-${fingerprint(model)}.json`);
    replaceFile(catalog, jsonText({ models: [withoutTools(model)] }));
    const settings = [
      ...SETTINGS,
      `model_provider=${JSON.stringify(provider)}`,
      `model_catalog_json=${JSON.stringify(catalog)}`,
    ];
    const features = await withoutFeatures(client);
    const flags = [...features, ...[...settings, await withoutServers(client, features)].flatMap((one) => ['-c', one])];
    return client(
      ['exec', '--ephemeral', '--skip-git-repo-check', '--sandbox=read-only', `--model=${model}`, ...flags, '-'],
      prompt,
    );
  },
};

/** The client lists its models from the newest down. */
async function smallModel(client: RunClient): Promise<string | undefined> {
  const listed = blocksOf(JSON.parse(await client(['debug', 'models'])).models);
  return listed.map(({ slug }) => String(slug)).find((slug) => SMALL_MODEL.test(slug));
}

/** An entry for the catalog of models, where each names the tools that it is given. */
function withoutTools(slug: string): object {
  return {
    slug,
    display_name: slug,
    base_instructions: JUDGE_ROLE,
    shell_type: 'disabled',
    experimental_supported_tools: [],
    supported_reasoning_levels: [],
    visibility: 'list',
    supported_in_api: true,
    priority: 1,
    support_verbosity: false,
    truncation_policy: { mode: 'tokens', limit: 10_000 },
  };
}

/** The client is asked for them, as each version has new ones, and refuses a name that it does not know. */
async function withoutFeatures(client: RunClient): Promise<string[]> {
  const enabled = (await client(['features', 'list'])).match(/^\S+(?= +(?!removed)\S.* true\r?$)/gm);
  if (!enabled) throw new Error('its features cannot be listed');
  return enabled.filter((name) => !NEEDED_FEATURE.test(name)).flatMap((name) => ['--disable', name]);
}

/** A setting is merged with the user's, so each MCP server must be named. `features` keeps those of plugins out. */
async function withoutServers(client: RunClient, features: string[]): Promise<string> {
  const servers = blocksOf(JSON.parse(await client(['mcp', 'list', '--json', ...features])));
  return `mcp_servers={${servers.map(({ name }) => `${JSON.stringify(name)}={enabled=false}`).join(',')}}`;
}
