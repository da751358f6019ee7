import { spawn } from 'node:child_process';
import './bundle.ts';

// `npm run dev` runs this file afresh at each change: it builds, by the import above, and then plays the demo.
const demo = spawn(process.execPath, ['dist/cli.cjs', 'demo'], { stdio: 'inherit' });
for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => demo.kill(signal));
demo.on('exit', (code, signal) => {
  if (code === 0 && !demo.killed) console.log('The demo is over. Save a file, or press Enter, to play it again.');
  else if (!demo.killed) console.error(`The demo ended with ${signal ?? `exit ${code}`}.`);
});
