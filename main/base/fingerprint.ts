import { createHash } from 'node:crypto';

/** Equal for equal texts, and safe to store, as the text cannot be read from it. */
export function fingerprint(text: string): string {
  return createHash('sha256').update(text).digest('base64url').slice(0, 12);
}
