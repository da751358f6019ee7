import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import which from 'which';
import { findPlaces } from '../../main/storage/places.ts';
import { pidDomain, quickStartToken } from '../../main/system/processes.ts';
import { lines } from './records.ts';

export const ROOT = path.resolve(import.meta.dirname, '../..');
export const CLI = path.join(ROOT, 'dist/cli.cjs');
const ALL_DAY = { windowStartHour: 0, windowEndHour: 0 };
export const ago = (minutes) => Date.now() - minutes * 60_000;
export const IS_WINDOWS = process.platform === 'win32';
export const IS_WINE = IS_WINDOWS && 'WINEPREFIX' in process.env;

/** Without these, Windows cannot run a batch file, nor a batch file its commands. */
function windowsVariables(bin) {
  const { SystemRoot, ComSpec } = process.env;
  return { SystemRoot, ComSpec, PATHEXT: '.COM;.EXE;.CMD', PATH: `${bin};${path.join(SystemRoot, 'System32')}` };
}

/** A scratch home with a PATH of its own, so that no test can reach a real `pavlok`, `claude` or scheduler. */
export class Home {
  children = [];

  constructor(cleanUp = onTestFinished) {
    this.root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'watchdog-')));
    for (const folder of ['bin', 'tmp', '.claude/projects', '.claude/sessions']) {
      fs.mkdirSync(this.path(folder), { recursive: true });
    }
    this.lend('sh', 'ps');
    const tmp = this.path('tmp');
    this.env = {
      HOME: this.root,
      USERPROFILE: this.root,
      PATH: this.path('bin'),
      TMPDIR: tmp,
      TEMP: tmp,
      CLAUDE_CODE_TMPDIR: tmp,
      TZ: 'UTC',
      ...(IS_WINDOWS && windowsVariables(this.path('bin'))),
    };
    this.places = findPlaces(this.env, this.root, tmp);
    this.markerPath = this.path('.claude/overnight-mission.marker.json');
    cleanUp(() => this.remove());
  }

  path(...parts) {
    return path.join(this.root, ...parts);
  }

  /** Puts some of the system's own programs on the PATH. */
  lend(...names) {
    for (const name of names) {
      const found = which.sync(name, { nothrow: true });
      if (found && !IS_WINDOWS) fs.symlinkSync(found, this.path('bin', name));
    }
  }

  write(file, content) {
    const full = path.resolve(this.root, file);
    fs.mkdirSync(path.dirname(full), { recursive: true });
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    fs.writeFileSync(full, isRaw ? content : JSON.stringify(content));
    return full;
  }

  read(file) {
    const full = path.resolve(this.root, file);
    return fs.existsSync(full) ? fs.readFileSync(full, 'utf8') : '';
  }

  jsonLines(file) {
    return this.read(file)
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  }

  configure(settings = {}) {
    this.write(this.places.config, { ...ALL_DAY, ...settings });
    return this;
  }

  arm(minutesAgo = 600, fields = {}) {
    const [startedUtc, expiresUtc] = [ago(minutesAgo), ago(-600)].map((time) => new Date(time).toISOString());
    this.write(this.markerPath, { mission: 'Clear the board', startedUtc, expiresUtc, ...fields });
    return this;
  }

  transcriptPath(id, cwd = `/work/${id}`) {
    return this.path('.claude/projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'), `${id}.jsonl`);
  }

  append(id, records, cwd = `/work/${id}`) {
    const file = this.transcriptPath(id, cwd);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.appendFileSync(file, lines(records.flat().map((record) => ({ cwd, sessionId: id, ...record }))));
    return file;
  }

  /** Registers a client for a session, with a real process behind it unless `pid` is given. */
  register(id, { startedAt = ago(700), ...fields } = {}) {
    const pid = fields.pid ?? this.spawn(process.execPath, ['-e', 'setInterval(() => {}, 1e6)']).pid;
    const entry = {
      pid,
      sessionId: id,
      cwd: `/work/${id}`,
      // Off Linux, a process much younger than its entry is taken for another that has the same pid.
      startedAt: Date.now(),
      sessionSince: startedAt,
      procStart: quickStartToken(pid),
      pidDomain: pidDomain(),
    };
    this.write(`.claude/sessions/${pid}.json`, { ...entry, status: 'busy', statusUpdatedAt: ago(700), ...fields });
    return pid;
  }

  /** A stand-in program on the PATH. It records each call, then runs `script`. */
  program(name, script = '') {
    const calls = this.path(`${name}.calls`);
    const source = this.write(
      `${name}.cjs`,
      `const fs = require('node:fs');
      const args = process.argv.slice(2);
      fs.appendFileSync(${JSON.stringify(calls)}, JSON.stringify({ pid: process.pid, args, reason: process.env.WATCHDOG_REASON }) + '\\n');
      ${script}`,
    );
    if (IS_WINDOWS) this.write(`bin/${name}.cmd`, `@"${process.execPath}" "${source}" %*`);
    else fs.chmodSync(this.write(`bin/${name}`, `#!/bin/sh\nexec '${process.execPath}' '${source}' "$@"\n`), 0o755);
    return () => this.jsonLines(calls);
  }

  /** A `pavlok` that blocks, as the real one does for two minutes. */
  blockingPavlok() {
    // It outlives a watchdog that is killed, so it leaves when the scratch home does.
    return this.program('pavlok', `setInterval(() => fs.existsSync(__filename) || process.exit(), 200)`);
  }

  spawn(program, args, { env = {}, input, ...options } = {}) {
    const child = spawn(program, args, { cwd: this.root, env: { ...this.env, ...env }, ...options });
    const run = Object.assign(child, { out: '', err: '' });
    child.stdout?.on('data', (data) => (run.out += data));
    child.stderr?.on('data', (data) => (run.err += data));
    child.stdin?.on('error', () => {});
    if (input !== undefined) child.stdin.end(input);
    run.ended = once(child, 'close').then(([code]) => ({ code, out: run.out, err: run.err }));
    this.children.push(run);
    return run;
  }

  /** Starts a shell script or, on Windows, a batch file. */
  script(file, args = [], options = {}) {
    if (!IS_WINDOWS) return this.spawn(file, args, options);
    return this.spawn(this.env.ComSpec, ['/d', '/c', 'call', file, ...args], options);
  }

  start(args, options) {
    return this.spawn(process.execPath, [CLI, ...args], options);
  }

  cli(...args) {
    return this.start(args).ended;
  }

  async json(...args) {
    const { code, out, err } = await this.cli(...args, '--json');
    if (out === '') throw new Error(`No output, exit ${code}: ${err}`);
    return { ...JSON.parse(out), code };
  }

  /** Starts `watch`, and waits for its first look. */
  async watch(options) {
    const watcher = this.start(['watch'], options);
    await until(() => watcher.out.includes('Watching'));
    return watcher;
  }

  log() {
    return this.jsonLines('.claude-watchdog/watchdog.log.jsonl');
  }

  events(name) {
    return this.log().flatMap(({ events = [] }) => events.filter(({ event }) => event === name));
  }

  state() {
    return JSON.parse(this.read('.claude-watchdog/state.json') || '{}');
  }

  async remove() {
    const running = this.children.filter((child) => child.exitCode === null && child.signalCode === null);
    await Promise.all(running.map((child) => child.kill('SIGKILL') && once(child, 'exit')));
    // Windows keeps a folder until the last process in it has gone.
    await fs.promises.rm(this.root, { recursive: true, force: true, maxRetries: 15 });
  }
}

export const pause = (duration) => new Promise((resolve) => setTimeout(resolve, duration));

/** Waits for `probe` to give something, and returns it. */
export async function until(probe, limit = 30_000) {
  for (const end = Date.now() + limit; ; await pause(25)) {
    const found = await probe();
    if (found) return found;
    if (Date.now() > end) throw new Error(`Gave up waiting for: ${probe}`);
  }
}
