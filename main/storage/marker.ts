import fs from 'node:fs';
import path from 'node:path';
import { DateTime } from 'luxon';
import * as z from 'zod';
import type { Problem } from '../base/problem.ts';
import { errorText } from '../base/text.ts';
import { utcText } from '../base/time.ts';
import type { Marker, MissionPlan } from '../core/model/mission-plan.ts';
import { WHEN_IDLE } from '../core/policy.ts';
import { isOnOtherHost } from '../core/session/host.ts';
import { causeOf, errorCode, removeQuietly, signatureOf, statOrNull } from '../system/files.ts';
import { coerce, complaintText } from './coerce-settings.ts';
import { filePath, text } from './fields.ts';
import { expandPath, type Places } from './places.ts';
import { jsonText, parseObject, readTextFile, replaceFile } from './text-file.ts';
import { entryOf } from './written-json.ts';

const MARKER_LIMIT = 64 * 1024;

const time = z
  .unknown()
  .refine((value) => parseTime(value) !== undefined, 'must be a time such as 2026-12-25T08:00:00Z')
  .transform(parseTime);

/** Anyone may write a marker, so keys of their own are welcome. */
const markerSchema = z.looseObject({
  mission: z.string().optional(),
  startedUtc: time.optional(),
  expiresUtc: time.optional(),
  watchNow: z.boolean().optional(),
  projects: z.array(filePath).optional(),
  everyFolder: z.boolean().optional(),
  sessions: z.array(text).optional(),
  spec: filePath.optional(),
  plan: filePath.optional(),
  nudge: z.boolean().optional(),
  restart: z.boolean().optional(),
  whenIdle: z.enum(WHEN_IDLE).optional(),
  budgetUsd: z.number().positive().optional(),
  armedBy: z.enum(['run', 'evening']).optional(),
});

export interface MarkerReading {
  marker: Marker | null;
  problems: Problem[];
}

export class MarkerFile {
  private cached: (MarkerReading & { signature: string }) | null = null;

  constructor(private readonly places: Places) {}

  /** A marker that is there but cannot be read counts as armed. */
  read(file: string): MarkerReading {
    let stats: fs.Stats | undefined;
    try {
      stats = fs.statSync(file, { throwIfNoEntry: false });
    } catch (error) {
      if (errorCode(error) !== 'ENOTDIR') {
        const problem = { text: `${file} cannot be looked at: ${causeOf(error)}`, disabling: true };
        return { marker: this.cached?.marker ?? null, problems: [problem] };
      }
    }
    const signature = `${file} ${signatureOf(stats ?? null)}`;
    if (this.cached?.signature !== signature) {
      this.cached = {
        signature,
        ...(stats ? this.load(file, Math.round(stats.mtimeMs)) : { marker: null, problems: [] }),
      };
    }
    return this.cached;
  }

  write(file: string, { name, startedAt, expiresAt, ...options }: MissionPlan): void {
    const content = { mission: name, startedUtc: utcText(startedAt), expiresUtc: utcText(expiresAt), ...options };
    try {
      replaceFile(file, jsonText(content));
    } catch (error) {
      throw new Error(`Not armed: ${file} cannot be written: ${causeOf(error)}`);
    }
  }

  /** Leaves a marker that has been written anew since. */
  remove(file: string, modifiedAt: number): void {
    if (Math.round(statOrNull(file)?.mtimeMs ?? 0) === modifiedAt) removeQuietly(file);
  }

  private load(file: string, modifiedAt: number): MarkerReading {
    const name = path.basename(file);
    try {
      const { value, complaints } = coerce(markerSchema, parseObject(readTextFile(file, MARKER_LIMIT)), {});
      const { mission, startedUtc, expiresUtc, projects, spec, plan, ...options } = markerSchema.parse(value);
      const besideMarker = (given: string): string =>
        isOnOtherHost(given) ? given : path.resolve(path.dirname(file), expandPath(given, this.places));
      const marker: Marker = {
        ...options,
        modifiedAt,
        name: mission?.trim() || undefined,
        startedAt: startedUtc,
        expiresAt: expiresUtc,
        projects: projects?.map((folder) => (isOnOtherHost(folder) ? folder : expandPath(folder, this.places))),
        spec: spec && besideMarker(spec),
        plan: plan && besideMarker(plan),
      };
      return { marker, problems: complaints.map((complaint) => ({ text: `${name}: ${complaintText(complaint)}` })) };
    } catch (error) {
      // It may only have been caught half written, so the mission keeps its scope.
      return {
        marker: { ...this.cached?.marker, expiresAt: undefined, modifiedAt, isUnreadable: true },
        problems: [{ text: `${name} ${errorText(error)}. It counts as armed.` }],
      };
    }
  }
}

/** ISO 8601 (UTC unless it says otherwise), seconds or milliseconds since 1970, and what PowerShell makes of a date. */
function parseTime(value: unknown): number | undefined {
  if (typeof value === 'object' && value !== null) {
    const inner = entryOf(value, 'value');
    return typeof inner === 'string' ? parseTime(inner) : undefined;
  }
  const written = String(value).trim();
  const digits = /^\/Date\((\d{12,13})([+-]\d{4})?\)\/$/i.exec(written)?.[1] ?? /^(\d{10}|\d{13})$/.exec(written)?.[1];
  if (digits) return Number(digits) * (digits.length === 10 ? 1000 : 1);
  // luxon would take a bare time for today's, and a bare number for a year.
  if (!/^\d{4}[-/]?\d\d[-/]?\d\d/.test(written)) return undefined;
  const iso = written
    .toUpperCase()
    .replaceAll('/', '-')
    .replace(/\s*(UTC|GMT)$/, 'Z')
    .replace(' ', 'T')
    .replace(' ', '');
  const parsed = DateTime.fromISO(iso, { zone: 'utc', locale: 'en-US' });
  return parsed.isValid ? parsed.toMillis() : undefined;
}
