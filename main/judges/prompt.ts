import { MATERIAL_IS_DATA, type Question } from './judge.ts';

/** Ollama's default, which neither its command line nor its OpenAI-compatible API lets a caller raise. */
export const OLLAMA_CONTEXT = 4096;
/** Prose has about four. Logs and code have fewer, and so have scripts of several bytes to a letter. */
const BYTES_PER_TOKEN = 3;
const TOKENS_FOR_ANSWER = 600;

/**
 * A server may silently drop the start of a prompt that is too long. So the material is cut to fit, and the
 * instructions stand after it as well as before.
 */
export function promptOf(question: Question<unknown>, contextTokens: number): { system: string; user: string } {
  const system = `${question.instructions}\n\n${MATERIAL_IS_DATA}`;
  const room = (contextTokens - TOKENS_FOR_ANSWER) * BYTES_PER_TOKEN - 2 * Buffer.byteLength(system);
  const material = keepEnds(question.material.replaceAll('</material', '<\\/material'), room);
  return { system, user: `<material>\n${material}\n</material>\n\n${system}` };
}

/** Both parts as one text, for a program's stdin. */
export function promptText(question: Question<unknown>, contextTokens: number): string {
  const { system, user } = promptOf(question, contextTokens);
  return `${system}\n\n${user}\n`;
}

/** Cuts the middle out of a prompt. The task or the spec is at the start, and what happened last is at the end. */
function keepEnds(text: string, room: number): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= room) return text;
  const third = Math.floor(room / 3);
  return `${bytes.subarray(0, third)}\n[… left out for length …]\n${bytes.subarray(-2 * third)}`;
}
