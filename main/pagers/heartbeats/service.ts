import type { SendResult } from '../../core/model/inputs.ts';

/** An alarm kept off this machine, which goes off unless we keep putting it back. */
export interface HeartbeatService {
  /** It takes the deadline that we give it, at the cost of a message. Otherwise it has its own, and expects steady pings. */
  takesDeadline: boolean;
  /** `sinceLastMs` is the time since the service last heard from us, in this process or another. */
  beat(deadlineInMs: number, sinceLastMs: number): Promise<SendResult>;
  stop(sinceLastMs: number): Promise<SendResult>;
  /** Tries the service without setting its alarm. Null if that cannot be done. */
  probe: (() => Promise<SendResult>) | null;
}
