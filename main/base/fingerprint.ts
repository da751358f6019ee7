import { hash } from 'node:crypto';

/** A short hash of a text. It is safe to store, as the text cannot be read from it. */
export function fingerprint(text: string): string {
  return hash('sha256', text, 'base64url').slice(0, 12);
}
