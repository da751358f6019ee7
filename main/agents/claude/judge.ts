import type { OwnJudge } from '../own-judge.ts';

export const ownJudge: OwnJudge = {};
