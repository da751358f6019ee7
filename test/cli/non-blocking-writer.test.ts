import fs from 'node:fs';
import { expect, it, onTestFinished, vi } from 'vitest';
import { NonBlockingWriter } from '../../main/cli/non-blocking-writer.ts';
import { until } from '../support/home.ts';

it('keeps only the last lines for a reader that does not read, and says so', async () => {
  let [isFull, read] = [true, ''];
  const write = vi.spyOn(fs, 'write').mockImplementation((_, bytes, done) => {
    const taken = isFull ? '' : bytes.subarray(0, 500).toString();
    read += taken;
    setImmediate(done, isFull ? { code: 'EAGAIN' } : null, taken.length);
  });
  onTestFinished(() => write.mockRestore());

  const writer = new NonBlockingWriter(1);
  for (let line = 0; line <= 10_000; line++) writer.print(`${line}\n`);
  isFull = false;
  await until(() => read.endsWith('10000\n'));
  const last = Array.from({ length: 200 }, (_, index) => `${9801 + index}\n`).join('');
  expect(read).toBe(`0\n(9800 lines left out. The log has what happened.)\n${last}`);
});
