/** How an agent's own client answers a question about one of its sessions. */
export type OwnJudge = Record<string, never>;
