import type { Request } from '../core/session/requests.ts';
import { asObjects, asText, type Json } from './json.ts';

// How a dialog is put to a person. The bundles of hooks and extensions hold this file, so it imports little.

/** Fields of a command's call that change nothing about what it does. */
const INCIDENTAL = ['command', 'description', 'timeout'];
const MOST_OPTIONS = 20;
/** For a reason, and for an option. */
const LONGEST_LINE = 300;

/** All of a call's input that bears on what it does, its command first. */
export function inputText(input: Json, command: string | null): string {
  const fields = Object.entries(input)
    .filter(([name]) => command === null || !INCIDENTAL.includes(name))
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`);
  return [...(command === null ? [] : [command]), ...fields].join('\n') || '(no input)';
}

/** A command's `description`, in which the agent says what it is for. */
export function reasonIn({ description }: Json): string | undefined {
  return asText(description)?.slice(0, LONGEST_LINE);
}

export function questionsIn(value: unknown): Pick<Request, 'text' | 'options'> {
  const questions = asObjects(value);
  const optionLine = ({ label, description }: Json): string => `- ${[label, description].filter(Boolean).join(': ')}`;
  const texts = questions.map(({ question, options }) => [question, ...asObjects(options).map(optionLine)].join('\n'));
  return { text: texts.join('\n\n'), options: optionsOf(questions) };
}

/**
 * The labels, where one of them is a whole answer. A reply goes to each question of a dialog, and closes a question
 * that takes several choices, so those have none.
 */
function optionsOf([only, another]: Json[]): string[] | undefined {
  if (!only || another || only.multiSelect || only.multiple) return undefined;
  const labels = asObjects(only.options).map(({ label }) => asText(label) ?? '');
  const fits = labels.length <= MOST_OPTIONS && labels.every((label) => label.trim() && label.length <= LONGEST_LINE);
  return fits && labels.length > 0 ? labels : undefined;
}
