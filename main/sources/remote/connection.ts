import { EventEmitter } from 'node:events';
import * as z from 'zod';
import { errorText } from '../../base/text.ts';
import { MINUTE, SECOND } from '../../base/time.ts';
import { mapDeadlines } from '../../core/model/deadlines.ts';
import { THIS_HOST } from '../../core/session/host.ts';
import type { Places } from '../../storage/places.ts';
import { HostMemory } from './host-memory.ts';
import { Link } from './link.ts';
import { LinkError } from './link-errors.ts';
import type { Patience } from './patience.ts';
import type { ProbeCommand } from './probe-command.ts';
import type { Arguments, Hello, Method, Reply, ScanChanges } from './protocol.ts';
import { REPLIES } from './replies.ts';
import { ReplyCache } from './reply-cache.ts';

const CALL_TIMEOUT = 2 * MINUTE;
/** These are little work there, and `doctor` waits for them. */
const TIMEOUTS: Partial<Record<Method, number>> = {
  hello: 30 * SECOND,
  ping: 20 * SECOND,
  route: 20 * SECOND,
  askLimits: 20 * SECOND,
  obstacleToAsking: 20 * SECOND,
};
const PING_AFTER = 20 * SECOND;
/** How long a pass waits for a link that is up. */
const WAIT_WHILE_UP = 2 * SECOND;
/** A link that ends sooner has failed, and the next one waits: twice as long each time, within these bounds. */
const SETTLED_AFTER = 10 * SECOND;
const RETRY = { least: SECOND, most: 30 * SECOND, forPerson: 5 * MINUTE };

export interface ConnectionOptions extends Patience {
  hostId: string;
  command(): ProbeCommand;
}

/** Keeps a link to one probe: makes it when it is needed, tries again after a failure, and checks each reply. */
export class Connection extends EventEmitter<{ changed: []; closed: [] }> {
  readonly memory: HostMemory;
  /** What the probe said as the present link came up. Null while there is none. */
  hello: (Hello & { greets: boolean }) | null = null;
  private readonly cache: ReplyCache | null;
  private link: Link | null = null;
  private opening: Promise<Link> | null = null;
  private failure: { error: LinkError; waitMs: number; at: number } | null = null;
  private pingTimer: NodeJS.Timeout | undefined;
  /** A pass has waited in vain, and nothing has been answered for one since. */
  private isOverdue = false;
  private isClosed = false;

  constructor(
    places: Places,
    private readonly options: ConnectionOptions,
  ) {
    super();
    this.memory = new HostMemory(places, options.hostId);
    // The probe that reads a share's folders follows no session, and so cannot tell of changes.
    this.cache = options.hostId === THIS_HOST ? null : new ReplyCache();
  }

  get hostId(): string {
    return this.options.hostId;
  }

  /** How long a call would still fail without trying. */
  get retryInMs(): number {
    return this.failure ? Math.max(0, this.failure.at + this.failure.waitMs - performance.now()) : 0;
  }

  /** The reply, with its times on our clock. It throws a `LinkError` if the link has failed. */
  async ask<Name extends Method>(
    method: Name,
    args: Arguments<Name>,
    { extraMs = 0, signal }: { extraMs?: number; signal?: AbortSignal } = {},
  ): Promise<Reply<Name>> {
    const link = await this.open();
    const call = () => this.callOn(link, method, args, extraMs, signal);
    const reply = await (this.cache?.get(method, args, call) ?? call());
    if (method === 'scan' && (reply as ScanChanges).sessions) this.cache?.clear();
    return mapDeadlines(REPLIES[method], reply, this.memory.clock.here);
  }

  /** One of our times on its clock. */
  there(time: number): number {
    return this.memory.clock.there(time);
  }

  /** Waits for work as long as a pass can, and then throws. A host that hangs or is away costs one such wait. */
  briefly<Value>(work: Promise<Value>): Promise<Value> {
    const usual = this.hello ? WAIT_WHILE_UP : this.options.connectingMs;
    const patience = this.isOverdue || (this.failure && !this.hello) ? 0 : usual;
    const { givesUpAfterMs } = this.options;
    return new Promise((resolve, reject) => {
      // It is set first, so that a pass which waits as long finds the link lost.
      const lastTimer = givesUpAfterMs && setTimeout(() => this.giveUp(), givesUpAfterMs);
      const timer = setTimeout(() => {
        this.isOverdue = true;
        reject((!this.hello && this.failure?.error) || new LinkError('silent'));
      }, patience);
      const settle = (error?: unknown): void => {
        clearTimeout(timer);
        clearTimeout(lastTimer);
        this.isOverdue &&= error instanceof LinkError;
      };
      work.then(resolve, reject);
      work.then(() => settle(), settle);
    });
  }

  /** Makes the link, unless there is one or it is too soon after a failure. */
  open(): Promise<Link> {
    this.opening ??= this.startLink().then(
      (link) => this.connect(link),
      (error) => {
        this.opening = null;
        throw error;
      },
    );
    return this.opening;
  }

  /** Ends a link that is up, but of no use. */
  drop(error: Error): void {
    this.link?.close(error instanceof LinkError ? error : new LinkError('ended', error.message));
  }

  close(): void {
    this.isClosed = true;
    this.removeAllListeners();
    this.link?.close();
  }

  private giveUp(): void {
    this.isClosed = true;
    this.drop(new LinkError('silent'));
  }

  private async startLink(): Promise<Link> {
    const isHeldUp = this.isClosed || this.retryInMs > 0 || (await this.link?.isStuck());
    // It may have been closed meanwhile.
    if (isHeldUp || this.isClosed) throw this.failure?.error ?? new LinkError('silent');
    try {
      this.link = new Link(this.options.command());
      return this.link;
    } catch (error) {
      throw new LinkError('no-program', errorText(error));
    }
  }

  private async connect(link: Link): Promise<Link> {
    let upAt = Infinity;
    this.cache?.clear();
    link.on('changed', () => {
      this.cache?.clear();
      this.emit('changed');
    });
    link.on('closed', (error) => this.noteEnd(error, performance.now() - upAt >= SETTLED_AFTER));
    try {
      const hello = await this.callOn(link, 'hello', []);
      // The first call also waited for the link, and so says little of the clock.
      await this.ping(link);
      this.memory.noteDomain(hello.pidDomain);
      this.hello = { ...hello, greets: link.greets };
      upAt = performance.now();
      return link;
    } catch {
      link.close(new LinkError('garbage'));
      throw link.error;
    }
  }

  private noteEnd(error: LinkError, hadSettled: boolean): void {
    const doubled = Math.max(2 * (this.failure?.waitMs ?? 0), RETRY.least);
    const waitMs = error.needsPerson ? RETRY.forPerson : Math.min(doubled, RETRY.most);
    this.failure = hadSettled ? null : { error, waitMs, at: performance.now() };
    this.opening = null;
    this.hello = null;
    clearTimeout(this.pingTimer);
    this.emit('closed');
  }

  private async callOn<Name extends Method>(
    link: Link,
    method: Name,
    args: Arguments<Name>,
    extraMs = 0,
    signal?: AbortSignal,
  ): Promise<Reply<Name>> {
    const reply = await link.call(method, args, (TIMEOUTS[method] ?? CALL_TIMEOUT) + extraMs, signal);
    // This stops at the first mistake, where parsing would describe millions.
    if (!z.validate(REPLIES[method], reply)) throw new LinkError('garbage');
    clearTimeout(this.pingTimer);
    // A machine that loses its power closes nothing, so only silence shows it.
    this.pingTimer = setTimeout(() => this.ping(link).catch(() => link.close()), PING_AFTER).unref();
    return REPLIES[method].parse(reply) as Reply<Name>;
  }

  private async ping(link: Link): Promise<void> {
    const askedAt = Date.now();
    this.memory.noteClock(await this.callOn(link, 'ping', []), askedAt);
  }
}
