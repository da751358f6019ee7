import { fingerprint } from '../base/fingerprint.ts';
import type { Environment } from '../storage/places.ts';

/** The variables by which Amazon's, Google's and Microsoft's clouds choose an account and a region. */
export const CLOUD_VARIABLES = /^(AWS|GOOGLE|GCLOUD|CLOUDSDK|CLOUD_ML|VERTEX|AZURE)_/;

/** Fingerprints of variables. Enough to tell later whether a variable has the same value, without keeping the value. */
export function fingerprintsOf(env: Environment): Record<string, string> {
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, fingerprint(`${name}=${value}`)]));
}
