import { hash } from 'node:crypto';
import { maskSecrets } from '../../base/masking.ts';
import { cutText, plainLine } from '../../base/text.ts';
import { adviceFor, headingOf, type OpenRequest, unansweredRequestOf } from '../answers/requests.ts';
import { questionsFirst } from '../faults/describe.ts';
import type { Offer } from '../model/answer.ts';
import { inputsOf, type PagerTraits } from '../model/context.ts';
import type { Faults } from '../model/fault.ts';
import type { SendResult } from '../model/inputs.ts';
import { type RunState, watchedRunOf } from '../model/run-state.ts';
import type { Message, Paging } from '../model/state.ts';
import { isNamed } from '../runs/membership.ts';
import type { AlarmContext, DeliveryContext } from './context.ts';

const OFFERS_KEPT = 40;
const RECEIPTS_KEPT = 12;
const LONGEST_LABEL = 60;

type Send = Pick<Offer, 'alarmId' | 'isFollowOn'> & { sendId: string };

/** Notes which offers still stand, and the receipts by which a phone's reply names one. */
export function trackOffers(ctx: AlarmContext): void {
  if (ctx.isNewMission || !ctx.mission) ctx.paging.offers = [];
  const sends: { sendId: string; pager?: string; result: SendResult }[] = [
    ...inputsOf(ctx, 'sent').map(({ pageId, pager, result }) => ({ sendId: pageId, pager, result })),
    ...inputsOf(ctx, 'queued-job-run').map(({ jobId, result }) => ({ sendId: jobId, result })),
  ];
  for (const offer of ctx.paging.offers) {
    const run =
      watchedRunOf(ctx.runs, offer.sessionId) ?? ctx.runs.find((one) => one.stop && isNamed(one, offer.sessionId));
    offer.isOpen = run !== undefined && unansweredRequestOf(ctx.answers, run, ctx)?.id === offer.requestId;
    for (const { sendId, pager = offer.pager, result } of sends) {
      if (pager !== offer.pager || !offer.sendIds.includes(sendId)) continue;
      offer.sendIds = offer.sendIds.filter((id) => id !== sendId);
      if (result.status === 'delivered' && result.receipt)
        offer.receipts = [...offer.receipts, result.receipt].slice(-RECEIPTS_KEPT);
    }
    offer.sendIds = offer.sendIds.filter((id) => isOnItsWay(ctx.paging, id, offer.pager, ctx.now));
  }
}

/**
 * Whether the send that carries an offer is still under way. If its engine died, the next try has the same id and may
 * carry another.
 */
function isOnItsWay({ pages, errands }: Paging, sendId: string, pager: string, now: number): boolean {
  return (
    pages.some(({ id, deliveries }) => id === sendId && deliveries[pager]?.status === 'sending') ||
    errands.some(({ id, dueAt }) => id === sendId && dueAt > now)
  );
}

/**
 * What a message to this pager adds about the request of one of these faults, if the pager asks for that. It is one
 * request only, so that no button and no reply can be taken for another's.
 */
export function presentRequest(
  ctx: AlarmContext,
  pager: PagerTraits,
  faults: Faults,
  { sendId, ...send }: Send,
): Pick<Message, 'details' | 'offer'> {
  if (!pager.detailsRoom && !pager.choices) return {};
  const faulty = questionsFirst(faults).flatMap(({ sessionId }) => watchedRunOf(ctx.runs, sessionId) ?? []);
  // A stopped run pages nobody, so only a confirmation can offer to continue it.
  const stopped = send.isFollowOn ? ctx.runs.filter(({ stop }) => stop) : [];
  const candidates = [...faulty, ...stopped].flatMap((run) => presentationOf(ctx, pager, run) ?? []);
  const first = candidates.find(({ offered }) => offered) ?? candidates[0];
  if (!first) return {};
  const { details, offered, options } = first;
  if (!offered) return { details };
  const { code, choices } = keepOffer(ctx, { ...offered, ...send, pager: pager.name }, sendId);
  return { details, offer: { code, choices, ...(options && { options }) } };
}

interface Presentation {
  details: string;
  offered?: Pick<Offer, 'sessionId' | 'requestId' | 'choices'>;
  options?: string[] | undefined;
}

function presentationOf(ctx: AlarmContext, pager: PagerTraits, run: RunState): Presentation | null {
  const room = pager.detailsRoom ?? 0;
  const request = unansweredRequestOf(ctx.answers, run, ctx);
  // A phone that can answer is told why it has no buttons.
  const advice = pager.choices ? plainLine(adviceFor(ctx.answers, run, ctx) ?? '', 220) : '';
  const [heading, tail] = [request ? headingWithin(run, request, room) : '', advice && `\n\n${advice}`];
  // Last words end with their point. Anything else begins with it.
  const keeps = request?.kind === 'stopped' ? 'end' : 'start';
  const shown = cutText(maskSecrets(request?.text ?? ''), room - heading.length - tail.length, keeps);
  // Allow stands only beside the whole command. A masked secret could hide any part of it.
  const choices = request?.choices.filter(
    (choice) => pager.choices?.includes(choice) && (choice !== 'allow' || (shown !== '' && shown === request.text)),
  );
  const details = shown && heading + shown + tail;
  if (!request || !choices?.length) return details || advice ? { details: details || advice } : null;
  const options = shown && choices.includes('reply') ? request.options : undefined;
  return {
    details: details || `The answers are for ${run.name}.`,
    offered: { sessionId: run.facts.id, requestId: request.id, choices },
    options: options?.map((option) => plainLine(maskSecrets(option), LONGEST_LABEL)),
  };
}

/** The folder and the reason stand before the command, so that no line of a command can pass for one of them. */
function headingWithin(run: RunState, request: OpenRequest, room: number): string {
  const { cwd, reason } = request;
  const share = Math.floor(room / 6);
  const about = [
    cwd && `Folder: ${cutText(maskSecrets(cwd), share, 'end')}\n`,
    reason && `Its reason: ${cutText(reason, share)}\n`,
  ].join('');
  return `${headingOf(run, request)}${about ? `\n${about}` : ':'}\n`;
}

function keepOffer(
  ctx: DeliveryContext,
  fields: Omit<Offer, 'code' | 'isOpen' | 'sendIds' | 'receipts' | 'confirmations'>,
  sendId: string,
): Offer {
  const known = ctx.paging.offers.find(
    ({ pager, requestId }) => pager === fields.pager && requestId === fields.requestId,
  );
  if (known) return Object.assign(known, fields, { sendIds: [...known.sendIds, sendId] });
  const code = hash('sha256', `${fields.alarmId} ${fields.requestId}`).slice(0, 8);
  const offer = { ...fields, code, isOpen: true, sendIds: [sendId], receipts: [], confirmations: 0 };
  ctx.paging.offers = [...ctx.paging.offers, offer].slice(-OFFERS_KEPT);
  return offer;
}
