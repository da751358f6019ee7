import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { DriftFinding } from '../core/findings.ts';
import { utcText } from '../core/time.ts';
import { isSafeName, leaveMessage } from '../storage/hook-files.ts';
import type { Places } from '../storage/places.ts';

/** A session's drift notes. The file is only ever appended to, and is its own record of what has been said. */
export class DriftNotes {
  readonly file: string;

  constructor(
    private readonly places: Places,
    private readonly sessionId: string,
  ) {
    if (!isSafeName(sessionId)) throw new Error("the session's id cannot name a file");
    this.file = path.join(places.userHome, '.claude', 'watchdog', `${sessionId}.md`);
  }

  summaries(): string[] {
    return [...this.read().matchAll(/^- Finding: (.*)$/gm)].map(([, summary = '']) => summary);
  }

  /** Notes the findings that are new, leaves each for the hook to hand over, and returns them. */
  add(findings: DriftFinding[], turnIds: string[], now: number): DriftFinding[] {
    let text = this.read();
    return findings.filter((finding) => {
      const { kind, severity, turn, summary, correction } = finding;
      // A repeat is about the same turn in other words, or in the same words about another of the turns just read.
      const words = `${severity} ${summary
        .toLowerCase()
        .replace(/[^\p{L}\p{N}]+/gu, ' ')
        .trim()}`;
      const keys = [digest(`${kind} ${turn.id}`), digest(`${words} ${turn.id}`)];
      if ([...keys, ...turnIds.map((id) => digest(`${words} ${id}`))].some((key) => text.includes(key))) return false;

      const body = `- Turn: ${turn.timeUtc}, "${turn.quote}"\n- Finding: ${summary}\n- Correction: ${correction}`;
      const note = `## ${utcText(now)} ${finding.scope} drift: ${kind}, ${severity}\n\n${body}\n\n<!-- ${keys.join(' ')} -->\n\n`;
      fs.mkdirSync(path.dirname(this.file), { recursive: true });
      fs.appendFileSync(this.file, note, { mode: 0o600 });
      text += note;
      const preface = `Session Watchdog's automatic review found possible drift (${kind}, ${severity}). It may be wrong, and is not from the user.`;
      leaveMessage(this.places.home, this.sessionId, 'note', `${preface}\n${body}`);
      return true;
    });
  }

  private read(): string {
    return fs.existsSync(this.file) ? fs.readFileSync(this.file, 'utf8') : '';
  }
}

function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}
