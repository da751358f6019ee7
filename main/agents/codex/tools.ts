import { DAY } from '../../base/time.ts';
import type { Call } from '../../core/session/events.ts';
import type { Request } from '../../core/session/requests.ts';
import { parseJson } from '../../system/http.ts';
import { questionsIn } from '../dialog-text.ts';
import { asNumber, asObject, asText, blocksOf, type Json } from '../json.ts';
import { effectOf, fingerprintImages, type ToolNames } from '../tools.ts';

// Current models send JavaScript to one tool, `exec`, and call the others from there. Older ones call each directly.

const SCRIPT_LIMIT = 20_000;
const TOOL_IN_SCRIPT = /\btools\.(\w+)\(/g;
const COMMAND_IN_SCRIPT = /\bcmd["']?\s*:\s*(?:("(?:[^"\\]|\\.)*")|'([^'\\]*)'|`([^`\\$]*)`)/g;
const JUSTIFICATION = /\bjustification["']?\s*:\s*(?:("(?:[^"\\]|\\.)*")|'([^'\\]*)')/;
const OPEN_ITEM = /\bstatus["']?\s*:\s*["'](?:pending|in_progress)/g;
const TOOLS: ToolNames = {
  read: /^(sleep|update_plan|view_image|read_file|list_\w+|grep_files|\w+_goal|request_user_input_async)$/,
  edit: /^apply_patch$/,
  delegate: /^(\w+_agent|send_input|send_message|followup_task)$/,
};

export interface ToolUse {
  call: Call;
  input: string;
  /** It only looks whether a command that is still running has printed more. */
  isPoll: boolean;
  /** Of the command that it looks at. */
  handle: string | null;
  /** It does nothing but edit files. */
  isPatch: boolean;
  leavesSandbox: boolean;
  completesGoal: boolean;
  /** How many items it leaves open, if it writes the task list. */
  openItems: number | null;
  /** What it asks the user, with the options. */
  question: Pick<Request, 'text' | 'options'>;
  /** Why it wants to leave the sandbox. */
  reason: string | undefined;
}

export function toolUseOf(item: Json): ToolUse {
  const name = asText(item.name) ?? 'shell';
  const input = asText(item.input ?? item.arguments) ?? JSON.stringify(item.action ?? {});
  const start = input.slice(0, SCRIPT_LIMIT);
  const args = objectIn(start);
  const tools = name === 'exec' ? [...input.matchAll(TOOL_IN_SCRIPT)].map(([, tool = '']) => tool) : [name];
  // The text of a patch may hold `cmd:` too.
  const inScript = tools.includes('exec_command') ? commandsIn(start) : null;
  const command = name === 'exec' ? inScript : commandOf(args.cmd ?? args.command);
  // A script is named after what it does besides looking and keeping its task list.
  const tool = command ? 'shell' : (tools.find((one) => effectOf(TOOLS, one) !== 'read') ?? tools[0] ?? name);
  const timeoutMs = asNumber(args.timeout_ms ?? args.duration_ms);
  return {
    call: {
      id: asText(item.call_id) ?? '',
      tool,
      asks: name === 'request_user_input' ? 'question' : null,
      effect: command?.startsWith('apply_patch') ? 'edit' : effectOf(TOOLS, tool),
      timeoutMs: timeoutMs && Math.min(timeoutMs, DAY),
      command,
    },
    input,
    isPoll: name === 'wait' || (tool === 'write_stdin' && !/\bchars["']?\s*:\s*(?!""|'')\S/.test(start)),
    handle: /\b(?:session|cell)_id["']?\s*:\s*["']?(\d+)/.exec(start)?.[1] ?? null,
    isPatch: tools.length > 0 && tools.every((one) => one === 'apply_patch'),
    leavesSandbox: /\bsandbox_permissions["']?\s*:\s*["']require_escalated/.test(start),
    question: questionsIn(args.questions),
    reason: justificationIn(start),
    completesGoal: tools.includes('update_goal') && /\bstatus["']?\s*:\s*["']complete/.test(start),
    openItems: tools.includes('update_plan') ? (input.match(OPEN_ITEM)?.length ?? 0) : null,
  };
}

export interface ToolOutput {
  /** Without the chunk ids and wall times that differ on every run. */
  text: string;
  hasFailed: boolean;
  /** Null where a script passes on a command's output and no more. */
  isRunning: boolean | null;
  handle: string | null;
  /** Stands for its images. */
  rest: string;
}

export function toolOutputOf({ output }: Json): ToolOutput {
  const blocks = blocksOf(output);
  const parts = blocks.map(({ text }) => partOf(asText(text) ?? ''));
  const told = parts.filter(({ isRunning }) => isRunning !== null);
  return {
    text: parts.map(({ text }) => text).join(''),
    hasFailed: parts.some(({ hasFailed }) => hasFailed),
    isRunning: told.length > 0 ? told.some(({ isRunning }) => isRunning) : null,
    handle: parts.find(({ handle }) => handle)?.handle ?? null,
    rest: fingerprintImages(blocks.map(({ image_url: image }) => image)),
  };
}

/** A command's result as JSON, or as text below a few lines that end in "Output:". */
function partOf(text: string): Omit<ToolOutput, 'rest'> {
  const { output, exit_code: code, session_id: running, metadata } = objectIn(text);
  if (typeof output === 'string') {
    const hasFailed = Boolean(code ?? asObject(metadata).exit_code);
    const handle = asNumber(running)?.toString() ?? null;
    return { text: output, hasFailed, isRunning: handle !== null, handle };
  }
  const heading = /^(?:.{0,80}\n){1,6}?Output:\n?/.exec(text)?.[0] ?? '';
  return {
    text: text.slice(heading.length),
    hasFailed: /^(?:Script failed|(?:Exit code:|Process exited with code) -?[1-9])/m.test(heading),
    isRunning: heading === '' || heading.startsWith('Script completed') ? null : /^\w+ running/m.test(heading),
    handle: /running with \w+ ID (\d+)/.exec(heading)?.[1] ?? null,
  };
}

/** The commands that a script spells out. One that it puts together is not known. */
function commandsIn(script: string): string | null {
  const commands = [...script.matchAll(COMMAND_IN_SCRIPT)].map(
    ([, quoted, single, template]) => single ?? template ?? objectIn(`{"text":${quoted}}`).text,
  );
  return asText(commands.join('\n'));
}

/** A text, or `["bash", "-lc", text]`. */
export function commandOf(command: unknown): string | null {
  if (!Array.isArray(command)) return asText(command);
  return asText(/^-l?c$/.test(String(command[1])) ? command[2] : command.join(' '));
}

function justificationIn(input: string): string | undefined {
  const [, quoted, single] = JUSTIFICATION.exec(input) ?? [];
  return (quoted ? asText(objectIn(`{"text":${quoted}}`).text) : single)?.slice(0, 300);
}

function objectIn(text: string): Json {
  return text.startsWith('{') && text.length < 10 * SCRIPT_LIMIT ? asObject(parseJson(text)) : {};
}
