import type { SessionSource } from '../source.ts';
import { readCheckouts } from './reflog.ts';
import { Shares } from './shares.ts';
import { readUsage } from './usage.ts';

/** The part of the file source that the report needs. It needs no scan and no settings. */
export class FileUsage {
  private readonly shares = new Shares();
  readonly usage: SessionSource['usage'] = (requests, period) => readUsage(requests, period, this.shares);
  readonly checkouts: SessionSource['checkouts'] = (folders, period) => readCheckouts(folders, period, this.shares);
}
