import type { Answer, Request } from '../../core/session/requests.ts';
import { asObject, asText, type Json } from '../json.ts';

/** In the hook's entry, it gives the right to allow. Claude Code asks the owner before an agent edits its settings. */
export const ALLOW_FLAG = '--may-allow';

/** Fields of a Bash call that change nothing about what it does. */
const INCIDENTAL = ['command', 'description', 'timeout'];

/** What a PermissionRequest asks, as a person should see it. */
export function requestIn({ tool_name, tool_input }: Json): Pick<Request, 'kind' | 'tool' | 'text'> {
  const [tool, input] = [asText(tool_name), asObject(tool_input)];
  if (tool === 'AskUserQuestion')
    return { kind: 'question', tool, text: listIn(input.questions).map(questionText).join('\n\n') };
  if (tool === 'ExitPlanMode') return { kind: 'plan', tool, text: asText(input.plan) ?? '' };
  const command = tool === 'Bash' || tool === 'PowerShell' ? asText(input.command) : null;
  const fields = Object.entries(input)
    .filter(([name]) => command === null || !INCIDENTAL.includes(name))
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`);
  return {
    kind: 'permission',
    tool,
    text: [...(command === null ? [] : [command]), ...fields].join('\n') || '(no input)',
  };
}

/** The hook's `decision`. Only `allow` lets a command run. */
export function decisionFor({ tool_name, tool_input }: Json, { choice, text }: Answer): Json {
  const input = asObject(tool_input);
  // A plan needs its input back. A command that came with one would be held against the rules again, and asked anew.
  if (choice === 'allow') return { behavior: 'allow', updatedInput: tool_name === 'ExitPlanMode' ? input : undefined };
  if (choice !== 'reply' || tool_name !== 'AskUserQuestion') return { behavior: 'deny', message: text };
  const answers = Object.fromEntries(listIn(input.questions).map(({ question }) => [question, text]));
  return { behavior: 'allow', updatedInput: { ...input, answers } };
}

function questionText({ question, options }: Json): string {
  const lines = listIn(options).map(({ label, description }) => `- ${[label, description].filter(Boolean).join(': ')}`);
  return [question, ...lines].join('\n');
}

function listIn(value: unknown): Json[] {
  return Array.isArray(value) ? value.map(asObject) : [];
}
