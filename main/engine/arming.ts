import { type ArmRequest, planMission } from '../core/marker.ts';
import { MarkerFile } from '../storage/marker.ts';
import type { Places } from '../storage/places.ts';
import type { Look } from './engine.ts';

/** The marker is the mission: whichever engine looks next takes it up. */
export function writeMarker(places: Places, { decision, surroundings }: Look, request: ArmRequest): void {
  const { settings, markerPath } = surroundings.config;
  new MarkerFile(places).write(markerPath, planMission(request, decision.mission, settings, Date.now()));
}
