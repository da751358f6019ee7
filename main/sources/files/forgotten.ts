/** Sessions that are no longer followed. All that is kept of them is what their files looked like. */
export class Forgotten {
  /** When each was last written to, by its id. */
  private readonly sessions = new Map<string, number>();
  private readonly files = new Map<string, { sessionId: string; signature: string }>();

  add(sessionId: string, writtenAt: number, file?: { path: string; signature: string }): void {
    this.sessions.set(sessionId, Math.max(writtenAt, this.sessions.get(sessionId) ?? 0));
    if (file) this.files.set(file.path, { sessionId, signature: file.signature });
  }

  has(sessionId: string): boolean {
    return this.sessions.has(sessionId);
  }

  fileAt(path: string): { sessionId: string; signature: string } | undefined {
    return this.files.get(path);
  }

  /** Returns the session's files, which must be read again. */
  recall(sessionId: string): string[] {
    if (!this.sessions.delete(sessionId)) return [];
    const paths = [...this.files].filter(([, file]) => file.sessionId === sessionId).map(([path]) => path);
    for (const path of paths) this.files.delete(path);
    return paths;
  }

  /** What is older than `horizon` is ignored anyway. */
  prune(horizon: number): void {
    for (const [id, writtenAt] of this.sessions) if (writtenAt < horizon) this.sessions.delete(id);
    for (const [path, { sessionId }] of this.files) if (!this.has(sessionId)) this.files.delete(path);
  }
}
