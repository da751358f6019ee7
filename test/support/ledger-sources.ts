import { FileUsage } from '../../main/sources/files/file-usage.ts';

/** This machine's transcript files, for a report that is read without an engine. */
export function filesOnly() {
  const reader = new FileUsage();
  return { ofTranscript: () => reader };
}
