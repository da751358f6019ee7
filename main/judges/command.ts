import path from 'node:path';
import * as z from 'zod';
import { JUDGE_FLAGS, withoutMentions } from '../agents/claude/judge.ts';
import { JUDGE_ROLE, makeJudgeFolder } from '../agents/own-judge.ts';
import { SECOND } from '../base/time.ts';
import { choice, commandLine, text } from '../storage/fields.ts';
import { resolveCommand } from '../storage/programs.ts';
import { parseJson } from '../system/http.ts';
import { describeFailure, run, succeeded } from '../system/run.ts';
import { answerIn, commonSettings, contextTokens, judgeKind } from './judge.ts';
import { OLLAMA_CONTEXT, promptText } from './prompt.ts';

const settings = z
  .object({
    type: z.literal('command').meta({ title: 'Claude, Ollama or a command' }),
    preset: choice('Program', { none: 'The command below', claude: 'Claude Code', ollama: 'Ollama' }).default('none'),
    command: commandLine.optional(),
    model: text.optional().meta({ title: 'Model' }),
    contextTokens,
    ...commonSettings,
  })
  .refine(({ preset, command }) => preset !== 'none' || command !== undefined, {
    path: ['command'],
    error: 'is missing',
  })
  .refine(({ preset, model }) => preset !== 'ollama' || model !== undefined, { path: ['model'], error: 'is missing' });

type Settings = z.infer<typeof settings>;

function presetCommand({ preset, model = '' }: Settings): string[] {
  if (preset === 'ollama') return ['ollama', 'run', model, '--format', 'json', '--nowordwrap'];
  return ['claude', '--system-prompt', JUDGE_ROLE];
}

function isClaude([program = '']: string[]): boolean {
  return path.parse(program).name === 'claude';
}

function withClaudeFlags(argv: string[], { model, preset }: Settings): string[] {
  if (!isClaude(argv)) return argv;
  const chosen = model ?? (preset === 'claude' ? 'haiku' : undefined);
  const flags = [...(chosen ? [['--model', chosen]] : []), ...JUDGE_FLAGS];
  return [...argv, ...flags.filter(([flag = '']) => !argv.includes(flag)).flat()];
}

export const command = judgeKind(settings, (judge, { places }) => async (question, signal) => {
  const argv = withClaudeFlags(resolveCommand(judge.command ?? presetCommand(judge), places), judge);
  const isOllama = path.parse(argv[0] ?? '').name === 'ollama' || judge.preset === 'ollama';
  const input = promptText(question, judge.contextTokens ?? (isOllama ? OLLAMA_CONTEXT : Infinity));
  const result = await run(argv, {
    timeoutMs: judge.timeoutSeconds * SECOND,
    input: isClaude(argv) ? withoutMentions(input) : input,
    cwd: makeJudgeFolder(places),
    // Our hook does nothing under this variable.
    env: { SESSION_WATCHDOG_JUDGE: '1' },
    signal,
  });
  if (!succeeded(result)) throw new Error(describeFailure(result));

  // `--output-format json` wraps the answer.
  const wrapper = parseJson(result.stdout);
  const said = wrapper?.structured_output ? JSON.stringify(wrapper.structured_output) : wrapper?.result;
  return answerIn(typeof said === 'string' ? said : result.stdout, question.schema);
});
