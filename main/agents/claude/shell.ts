/**
 * The client runs a command as `bash -c "<set-up> && eval <command> [< /dev/null] && pwd -P >| <file>"`, and on Windows
 * as `bash -c "<set-up> && { eval <command> [< /dev/null]; } && { case … pwd -PW … }"`.
 */
const UP_TO_ENDING = /^(.*)(?: && pwd -P >\|? \S|; \} && \{ .{0,80}pwd -PW )/s;
const NO_INPUT = / \\?< \/dev\/null$/;
const EVAL = / && (?:\{ )?eval /g;
/** The pieces of a quoted word. `shlex` cannot serve, as it drops backslashes from one piece when it reads the next. */
const PIECE = /\$?'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|(\s)/gs;

/** Whether a process's command line is the client's shell running exactly this command. */
export function runsCommand(commandLine: string, command: string): boolean {
  const script = UP_TO_ENDING.exec(commandLine)?.[1]?.replace(NO_INPUT, '') ?? '';
  return [...script.matchAll(EVAL)].some(
    ({ index, 0: marker }) => unquoted(script.slice(index + marker.length))?.trim() === command.trim(),
  );
}

/** A shell word without its quotes. Null if it is more than one word. */
function unquoted(word: string): string | null {
  if ([...word.matchAll(PIECE)].some(([, , , , gap]) => gap)) return null;
  return word.replace(PIECE, (_, single, double, escaped) => single ?? escaped ?? double.replace(/\\(["$\\`])/g, '$1'));
}
