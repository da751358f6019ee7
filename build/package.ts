import fs from 'node:fs';
import { execa } from 'execa';
import { parse } from 'yaml';

// `npm run package` builds each of this system's packages that it can. Its arguments go to electron-builder, and if they
// name a system (`--linux deb`) or `--dir`, exactly that is built.

const CONFIG = 'build/electron-builder.yml';
const given = process.argv.slice(2);
const thisSystem = process.platform === 'darwin' ? 'mac' : process.platform === 'win32' ? 'win' : 'linux';

/** Returns why electron-builder failed, or null. */
async function build(args: string[], isForLinux: boolean): Promise<string | null> {
  // The deb installs to /opt/<productName>, and Chromium cannot start its setuid sandbox from a path with a space.
  const name = isForLinux ? ['-c.productName=session-watchdog'] : [];
  const builder = execa('electron-builder', ['--config', CONFIG, '--publish', 'never', ...name, ...args], {
    preferLocal: true,
    reject: false,
    all: true,
    env: { FORCE_COLOR: '0' },
  });
  let cause: string | undefined;
  for await (const line of builder.iterable({ from: 'all' })) {
    const error = /⨯ (.*?)(?: {2}\w+=|$)/.exec(line)?.[1];
    cause ??= error;
    if (!/^\s+at /.test(line)) console.log(error ? `  ⨯ ${error}` : line);
  }
  const { failed, shortMessage } = await builder;
  return failed ? (cause ?? shortMessage ?? 'electron-builder failed') : null;
}

async function buildWhatCanBeBuilt(): Promise<boolean> {
  const attempt = (target: string) => build([`--${thisSystem}`, target, ...given], thisSystem === 'linux');
  const cause = await attempt('dir');
  if (cause) {
    console.error(`\nNothing was built: ${cause}`);
    return false;
  }
  const summary = ['Built the unpacked app.'];
  for (const target of [parse(fs.readFileSync(CONFIG, 'utf8'))[thisSystem].target].flat()) {
    const cause = await attempt(target);
    const cure = cause?.includes('homepage') ? '\n  Name one with: npm pkg set homepage=ADDRESS' : '';
    summary.push(cause ? `Left out the ${target}: ${cause}${cure}` : `Built the ${target}.`);
  }
  console.log(['', ...summary].join('\n'));
  return true;
}

async function buildExactly(systems: string[]): Promise<boolean> {
  const isForLinux = systems.some((system) => /^(linux|l)$/.test(system));
  if (isForLinux && systems.length > 1) {
    console.error('Build for Linux in a run of its own, as the product has another name there.');
    return false;
  }
  return (await build(given, isForLinux)) === null;
}

const named = given.flatMap((arg) =>
  /^-[lmow]+$/.test(arg) ? [...arg.slice(1)] : (/^--(linux|mac|macos|win|windows)(?:=|$)/.exec(arg)?.[1] ?? []),
);
if (named.length === 0 && given.includes('--dir')) named.push(thisSystem);
const hasBuilt = named.length > 0 ? await buildExactly(named) : await buildWhatCanBeBuilt();
process.exitCode = hasBuilt ? 0 : 1;
