import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { CancellationTokenSource, Message } from 'vscode-jsonrpc/node';
import { errorText, plainLine } from '../../base/text.ts';
import { platform } from '../../system/platform/current.ts';
import { errorOfExit, LinkError } from './link-errors.ts';
import { createRpc, lineOf, messageIn, readLines } from './messages.ts';
import type { ProbeCommand } from './probe-command.ts';
import { CHANGED, HANDSHAKE, type Method } from './protocol.ts';

const LONGEST_GREETING = 64 * 1024;
/** A probe may announce a change for each request. A few of those may cross our next requests on their way. */
const MOST_ANNOUNCEMENTS = 10;
const STDERR = { kept: 4000, most: 1024 * 1024 };
/** A program that has exited may leave its pipes to one that lives on. */
const LAST_WORDS_MS = 200;
const DYING = { pollMs: 20, mostMs: 1000 };

/** A prefix that ignores the end of its input would outlive us. */
const open = new Set<Link>();
process.on('exit', () => {
  for (const link of open) link.close();
});

/**
 * One life of the program that leads to a probe. Only a call that is under way keeps our process alive.
 * The other side may send only what it was asked for, so garbage costs bounded time and memory.
 */
export class Link extends EventEmitter<{ changed: []; closed: [LinkError] }> {
  greets = false;
  /** Why it was closed. */
  error: LinkError | null = null;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly messages = createRpc((message) => this.send(message));
  /** Null once the handshake is over. */
  private onReady: (() => void) | null = null;
  private readonly ready = new Promise<void>((resolve) => {
    this.onReady = resolve;
  });
  private readonly calls = new Set<(error: LinkError) => void>();
  /** The ids of the requests that have no reply yet. */
  private readonly unanswered = new Set<unknown>();
  private announcementsLeft = 0;
  private greetingLeft = LONGEST_GREETING;
  private kit: ProbeCommand['kit'];

  constructor({ argv: [program = '', ...args], env, cwd, kit }: ProbeCommand) {
    super();
    // In a session of its own it has no terminal to prompt on.
    const child = spawn(program, args, { env, cwd, detached: platform.hasProcessGroups, windowsHide: true });
    this.child = child;
    this.kit = kit;
    open.add(this);

    let [stderr, printed] = ['', 0];
    const exited = (): void => this.close(errorOfExit(stderr));
    const refuse = (): void => this.close(new LinkError('garbage'));
    child.on('error', (error) => this.close(new LinkError('no-program', errorText(error))));
    child.on('close', exited).on('exit', () => this.error ?? setTimeout(exited, LAST_WORDS_MS).unref());
    child.stdin.on('error', () => {});
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-STDERR.kept);
      printed += text.length;
      if (printed > STDERR.most) refuse();
    });
    readLines(child.stdout, (line) => this.read(line), refuse);
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) (handle as Socket).unref();
  }

  /** Whether its program, once killed, is stuck in the kernel, as on a share that hangs. */
  async isStuck(): Promise<boolean> {
    const { child } = this;
    const isRunning = (): boolean => child.pid !== undefined && child.exitCode === null && child.signalCode === null;
    for (let waited = 0; isRunning() && waited < DYING.mostMs; waited += DYING.pollMs) await sleep(DYING.pollMs);
    return isRunning();
  }

  /** The reply is unchecked. If none comes in time, the link is closed. */
  call(method: Method, args: unknown[], timeoutMs: number, signal?: AbortSignal): Promise<unknown> {
    if (this.error) return Promise.reject(this.error);
    const timer = setTimeout(() => this.close(new LinkError('silent')), timeoutMs);
    const cancellation = new CancellationTokenSource();
    const cancel = (): void => cancellation.cancel();
    signal?.addEventListener('abort', cancel);
    let fail = (_: Error): void => {};
    return new Promise((resolve, reject) => {
      fail = reject;
      this.calls.add(fail);
      const send = (): Promise<unknown> =>
        this.messages.rpc.sendRequest(method, ...(args.length > 0 ? [{ args }] : []), cancellation.token);
      this.ready.then(send).then(resolve, (error) => reject(new Error(plainLine(errorText(error), 400))));
    }).finally(() => {
      clearTimeout(timer);
      this.calls.delete(fail);
      signal?.removeEventListener('abort', cancel);
    });
  }

  close(error = new LinkError('ended')): void {
    if (!open.delete(this)) return;
    this.error = error;
    for (const fail of this.calls) fail(error);
    this.messages.rpc.dispose();
    for (const pipe of [this.child.stdin, this.child.stdout, this.child.stderr]) pipe.destroy();
    this.kill();
    this.emit('closed', error);
  }

  /** Also ends what the program has started, such as a script's child or a `ProxyCommand`. */
  private kill(): void {
    const { pid } = this.child;
    try {
      if (pid && platform.hasProcessGroups) process.kill(-pid, 'SIGKILL');
      else this.child.kill('SIGKILL');
    } catch {
      // They have all gone, or are another user's, as under sudo. Those end with their input.
    }
  }

  private send(message: Message): void {
    if (Message.isRequest(message)) {
      this.unanswered.add(message.id);
      this.announcementsLeft = Math.min(this.announcementsLeft + 1, MOST_ANNOUNCEMENTS);
    }
    this.child.stdin.write(lineOf(message));
  }

  private read(line: string): void {
    if (this.error) return;
    try {
      if (this.onReady) this.readHandshake(line);
      else this.readMessage(messageIn(line));
    } catch {
      this.close(new LinkError('garbage'));
    }
  }

  private readMessage(message: Message): void {
    if (Message.isResponse(message) && !('method' in message) && this.unanswered.delete(message.id))
      this.messages.receive(message);
    else if (Message.isNotification(message) && message.method === CHANGED && this.announcementsLeft > 0) {
      this.announcementsLeft -= 1;
      this.emit('changed');
    } else throw new Error('nobody has asked for it');
  }

  private readHandshake(printed: string): void {
    this.greetingLeft -= printed.length + 1;
    if (this.greetingLeft < 0) throw new Error('the greeting has no end');
    const line = printed.trim();
    if (line === HANDSHAKE.oldNode) this.close(new LinkError('old-node'));
    else if (line === HANDSHAKE.sendKit && this.kit) {
      this.child.stdin.write(`${this.kit()}\n`);
      this.kit = undefined;
    } else if (line === HANDSHAKE.ready) {
      this.onReady?.();
      this.onReady = null;
    } else this.greets ||= line !== '';
  }
}
