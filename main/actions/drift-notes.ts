import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { utcText } from '../base/time.ts';
import type { DriftFinding } from '../core/session/findings.ts';
import { isSafeName } from '../storage/hook-files.ts';
import type { Places } from '../storage/places.ts';

const NO_WORD = /[^\p{L}\p{N}]+/gu;

/** A session's drift notes. The file is only ever appended to, and is its own record of what has been said. */
export class DriftNotes {
  readonly file: string;

  constructor(places: Places, sessionId: string) {
    // The id of another host's session has a colon, which Windows allows in no file's name.
    const name = sessionId.replace(/^.*:/, (host) => host.replace(/\W/g, '_'));
    if (!isSafeName(name)) throw new Error("the session's id cannot name a file");
    this.file = path.join(places.userHome, '.claude', 'watchdog', `${name}.md`);
  }

  summaries(): string[] {
    return [...this.read().matchAll(/^- Finding: (.*)$/gm)].map(([, summary = '']) => summary);
  }

  /** Notes the findings that are new, and returns them. */
  add(findings: DriftFinding[], turnIds: string[], now: number): DriftFinding[] {
    let text = this.read();
    return findings.filter((finding) => {
      const { kind, severity, turn, summary } = finding;
      // A repeat is about the same turn in other words, or in the same words about another of the turns just read.
      const words = `${severity} ${summary.toLowerCase().replace(NO_WORD, ' ').trim()}`;
      const keys = [digest(`${kind} ${turn.id}`), digest(`${words} ${turn.id}`)];
      if ([...keys, ...turnIds.map((id) => digest(`${words} ${id}`))].some((key) => text.includes(key))) return false;

      const note = `## ${utcText(now)} ${finding.scope} drift: ${kind}, ${severity}\n\n${bodyOf(finding)}\n\n<!-- ${keys.join(' ')} -->\n\n`;
      fs.mkdirSync(path.dirname(this.file), { recursive: true });
      fs.appendFileSync(this.file, note, { mode: 0o600 });
      text += note;
      return true;
    });
  }

  private read(): string {
    return fs.existsSync(this.file) ? fs.readFileSync(this.file, 'utf8') : '';
  }
}

/** What the session is told. */
export function messageAbout(finding: DriftFinding): string {
  const preface = `Session Watchdog's automatic review found possible drift (${finding.kind}, ${finding.severity}). It may be wrong, and is not from the user.`;
  return `${preface}\n${bodyOf(finding)}`;
}

function bodyOf({ turn, summary, correction }: DriftFinding): string {
  return `- Turn: ${turn.timeUtc}, "${turn.quote}"\n- Finding: ${summary}\n- Correction: ${correction}`;
}

function digest(text: string): string {
  return hash('sha256', text).slice(0, 12);
}
