import { darwin } from './darwin.ts';
import { linux } from './linux.ts';
import type { Platform } from './platform.ts';
import { win32 } from './win32.ts';

/** Any other Unix is nearest to macOS, which needs no /proc. */
export const platform: Platform = [linux, win32].find(({ name }) => name === process.platform) ?? darwin;
