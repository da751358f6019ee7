import { createParser } from '../../main/agents/claude/records.ts';
import { HOUR, localTime, MINUTE, SECOND } from '../../main/base/time.ts';
import { settingsSchema } from '../../main/config/settings.ts';
import { stateSchema } from '../../main/core/model/state.ts';
import { splitHost } from '../../main/core/session/host.ts';
import { Engine } from '../../main/engine/engine.ts';
import { digestLine, emptyDigest } from '../../main/sources/files/digest.ts';
import { migrateState } from '../../main/storage/migrations/state.ts';

const EVENING = Date.UTC(2026, 5, 10, 22);
const UNBOUNDED = { ceiling: Infinity, incredible: Infinity };

/** "23:30" or "01:50" in the night that tests take place in, in UTC. */
export function at(time) {
  const [hour, minute, second = 0] = time.split(':').map(Number);
  return EVENING + ((hour + (hour < 20 ? 24 : 0) - 22) * HOUR + minute * MINUTE + second * SECOND);
}

export const clock = (time) => localTime(time, 'utc').toFormat('HH:mm');

/** As the store loads it, without its slow reader of files that people edit. */
const stateIn = (json) => stateSchema.parse(migrateState(json));

/** The real engine and record reader, on a clock, a disk and pagers that exist only in memory. */
export class Night {
  sessions = new Map();
  /** The sessions whose root cannot be read. */
  away = [];
  /** The state of the link to each other host, whose sessions have ids such as `box:shop`. */
  links = {};
  doneReports = [];
  /** The sessions that the engine has had forgotten. A record or a client brings one back. */
  forgotten = new Set();
  /** The processes that live on without a registry entry. */
  livePids = new Set();
  /** What `session-watchdog run` has started. */
  commands = [];
  agentNames = ['Claude'];
  marker = null;
  pagers = [];
  heartbeat = null;
  /** Every call to a pager: `{ at, pager, kind, reason, result }`. */
  sent = [];
  /** Every inquiry, nudge and kill that was asked for. `remedyJobs` says how each goes. */
  remedyEffects = [];
  briefings = [];
  /** The plan's boxes in each checkout. */
  planCopies = [];
  remedyJobs = () => [];
  /** What a count of the mission's spending gives. */
  spent = { usd: 0, unpricedModels: [], estimates: {} };
  notices = [];
  log = [];
  disk = { state: null, isFull: false };
  atKeyboard = false;
  hour12 = false;
  timers = [];
  ids = 0;

  constructor(settings = {}, { start = EVENING, role = 'tray' } = {}) {
    this.now = start;
    this.role = role;
    this.config = { settings: settingsSchema.parse({ timeZone: 'UTC', ...settings }) };
    this.restart();
  }

  arm(fields = {}) {
    this.marker = {
      name: 'Test night',
      modifiedAt: this.now,
      startedAt: this.now,
      expiresAt: this.now + 12 * HOUR,
      ...fields,
    };
    return this;
  }

  /** `answer` says how a send goes; its result may have `afterMs`. */
  addPager(name, traits = {}, answer = () => ({ status: 'delivered' })) {
    const pager = { name, afterMinutes: 0, shocks: false, hears: [], canCancelAlert: false, poll: null, ...traits };
    pager.canAcknowledge = pager.poll !== null;
    pager.send = (message, { signal, mayShock }) => {
      const entry = { at: this.now, pager: name, ...message, result: answer(message, { mayShock }), endedAt: this.now };
      this.sent.push(entry);
      if (!entry.result.afterMs) return Promise.resolve(entry.result);
      entry.endedAt = null;
      return new Promise((resolve) => {
        const end = (result) => {
          entry.endedAt ??= this.now;
          resolve(result);
        };
        this.timers.push({ at: this.now + entry.result.afterMs, fire: () => end(entry.result) });
        signal.addEventListener('abort', () => end({ status: 'unknown', detail: 'stopped' }));
      });
    };
    pager.cancelAlert = async ({ receipts }) => {
      this.sent.push({ at: this.now, pager: name, kind: 'stand-down', receipts });
      return { status: 'delivered' };
    };
    this.pagers.push(pager);
    return this;
  }

  session(id, cwd = `/work/${splitHost(id).own}`) {
    this.forgotten.delete(id);
    if (!this.sessions.has(id)) {
      this.sessions.set(id, {
        id,
        cwd,
        digest: emptyDigest(),
        parse: createParser(),
        client: null,
        startedAt: this.now,
        outputAt: null,
      });
    }
    return this.sessions.get(id);
  }

  write(id, ...records) {
    for (const record of records.flat())
      digestLine(this.session(id).digest, JSON.stringify(record), this.session(id).parse, UNBOUNDED);
    return this;
  }

  /** Sets what the registry says of a session. */
  client(id, fields) {
    const session = this.session(id);
    const fresh = {
      pid: 100 + this.sessions.size,
      startToken: null,
      parentPid: null,
      isHeadless: false,
      liveness: 'alive',
      startedAt: this.now,
      status: 'idle',
      waitingFor: null,
    };
    const statusAt = fields.status || !session.client ? this.now : session.client.statusAt;
    session.client = { ...fresh, ...session.client, statusAt, ...fields };
    return this;
  }

  /** A new process, which knows only what is on the disk. */
  restart() {
    let claims = 0;
    this.forgotten.clear();
    const world = {
      now: () => this.now,
      newId: () => `run${++this.ids}`,
      gather: async () => this.observation(),
      sources: {
        deadProcesses: async (clients) =>
          clients.filter(({ pid, key }) => this.isLinked(key) && !this.livePids.has(pid)).map((one) => one.key),
        forget: (sessions) => {
          for (const { id } of sessions) this.forgotten.add(id);
        },
      },
      lock: {
        claim: () => (claims++ === 0 ? 'taken' : 'held'),
        isHeld: () => this.isCurrent(world),
        release() {},
        holder: () => null,
      },
      store: {
        load: () => ({ state: this.disk.state && stateIn(JSON.parse(this.disk.state)), problems: [] }),
        save: (state) => {
          if (this.disk.isFull) return { where: 'nowhere', problem: { text: 'the disk is full' } };
          this.disk.state = JSON.stringify(state);
          this.afterSave?.();
          return { where: 'home', problem: null };
        },
      },
      inbox: { post() {}, hasMail: () => false, collect: () => ({ userCommands: [], discard() {} }) },
      log: { append: (line) => void this.log.push(line) || null },
      keepConfig() {},
      writeMarker: (_, plan) => this.arm(plan),
      history: { sumUp: async () => undefined, spending: async () => ({ ...this.spent }) },
      removeMarker: () => (this.marker = null),
      remedyJobs: {
        do: async (effect) =>
          this[effect.type === 'brief' ? 'briefings' : 'remedyEffects'].push({ at: this.now, ...effect }) &&
          this.remedyJobs(effect),
      },
    };
    const host = {
      role: this.role,
      hasPopup: this.role === 'tray',
      atKeyboard: () => this.atKeyboard,
      hour12: () => this.hour12,
    };
    this.world = world;
    this.engine = new Engine(world, { ...host, notify: (text) => this.notices.push(`${clock(this.now)} ${text}`) });
    return this;
  }

  kill() {
    this.world = null;
  }

  /** A process that has been killed does nothing more. */
  isCurrent(world) {
    return this.world === world;
  }

  isLinked(id) {
    return (this.links[splitHost(id).hostId] ?? 'up') === 'up';
  }

  observation() {
    const inSight = [...this.sessions.values()].filter(
      ({ id }) => this.isLinked(id) && !this.away.includes(id) && !this.forgotten.has(id),
    );
    const links = Object.entries(this.links).map(([hostId, state]) => ({
      hostId,
      state,
      trouble: state === 'lost' ? 'it cannot be reached' : null,
    }));
    const broken = links.filter(({ state }) => state !== 'up').map(({ hostId }) => hostId);
    const sessions = inSight.map(({ digest, parse: _, ...session }) => ({
      root: '/projects',
      source: 'files',
      hostId: splitHost(session.id).hostId,
      host: splitHost(session.id).hostId || 'laptop',
      hasTranscript: digest.lines > 0,
      backgroundOutputAt: null,
      ...session,
      agent: { id: 'claude', name: 'Claude' },
      files: [{ path: session.path ?? `/projects/${session.id}.jsonl`, modifiedAt: digest.lastAt ?? 0 }],
      title: null,
      dialog: null,
      activity: digest.own,
      subagents: digest.subagents.flatMap(({ activity }) => (activity.lastEventAt ? { id: 'helper', activity } : [])),
    }));
    const liveProcesses = sessions.filter(({ client }) => client?.liveness === 'alive').length;
    const { config, marker, pagers, heartbeat } = this;
    return {
      config,
      marker,
      pagers,
      heartbeat,
      sessions,
      commands: this.commands?.filter(({ id }) => this.isLinked(id)),
      planCopies: this.planCopies,
      agentNames: this.agentNames,
      liveProcesses,
      partialHosts: this.away.length > 0 ? ['', ...broken] : broken,
      links,
      doneReports: this.doneReports,
      problems: [],
    };
  }

  /** Passes until nothing more happens at this instant. */
  async pass() {
    const due = this.timers.filter((timer) => timer.at <= this.now);
    this.timers = this.timers.filter((timer) => timer.at > this.now);
    for (const timer of due) timer.fire();
    while (this.world) {
      if (this.engine.jobs.isBusy) await new Promise((resolve) => setImmediate(resolve));
      this.look = await this.engine.pass();
      if (this.engine.jobs.isBusy) await new Promise((resolve) => setImmediate(resolve));
      if (!this.engine.hasNews) break;
    }
    return this;
  }

  /** Lets time go by, with a pass every `step`. `each` runs before every pass. */
  async until(time, { step = 30 * SECOND, each } = {}) {
    const end = typeof time === 'string' ? at(time) : time;
    await this.pass();
    while (this.now < end) {
      this.now = Math.min(this.now + step, end);
      each?.(this.now);
      if (this.role === 'check') this.restart();
      await this.pass();
    }
    return this;
  }

  submit(order) {
    this.engine.submit(order);
    return this.pass();
  }

  acknowledge() {
    return this.submit({ type: 'ack', by: 'test' });
  }

  /** When a pager was asked to page. */
  pages(pager = this.pagers[0].name) {
    return this.sent.filter((entry) => entry.pager === pager && entry.kind === 'page').map((entry) => clock(entry.at));
  }

  get snapshot() {
    return this.look.snapshot;
  }

  stateOf(id) {
    const { state, cause } = this.snapshot.sessions.find((session) => session.id === id);
    return cause ? `${state}/${cause}` : state;
  }
}
