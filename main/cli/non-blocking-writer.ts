import fs from 'node:fs';
import { countText } from '../base/text.ts';
import { errorCode } from '../system/files.ts';

const MOST_WAITING = 200;
const RETRY_AFTER = 200;

/**
 * Prints without ever waiting for the reader. `process.stdout` would stop the whole process at a paused terminal, and
 * fill its memory behind a pipe that nobody reads.
 */
export class NonBlockingWriter {
  private readonly waiting: string[] = [];
  private dropped = 0;
  private isWriting = false;

  constructor(private readonly descriptor: number) {}

  print(text: string): void {
    this.waiting.push(text);
    if (this.waiting.length > MOST_WAITING) {
      this.waiting.shift();
      this.dropped += 1;
    }
    if (!this.isWriting) this.writeWaiting();
  }

  private writeWaiting(): void {
    const gap = this.dropped > 0 ? `(${countText(this.dropped, 'line')} left out. The log has what happened.)\n` : '';
    const text = gap + this.waiting.splice(0).join('');
    this.dropped = 0;
    this.isWriting = text !== '';
    if (this.isWriting) this.write(Buffer.from(text));
  }

  private write(bytes: Buffer): void {
    fs.write(this.descriptor, bytes, (error, written) => {
      if (errorCode(error) === 'EAGAIN') setTimeout(() => this.write(bytes), RETRY_AFTER).unref();
      else if (!error && written < bytes.length) this.write(bytes.subarray(written));
      else this.writeWaiting();
    });
  }
}
