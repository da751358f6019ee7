import { createHash } from 'node:crypto';
import { maskSecrets } from '../../base/masking.ts';
import { headingOf, type OpenRequest, unansweredRequestOf } from '../answers/requests.ts';
import type { Offer } from '../model/answer.ts';
import { inputsOf, type PagerTraits } from '../model/context.ts';
import type { SendResult } from '../model/inputs.ts';
import { type Roll, watchedRunOf } from '../model/phases.ts';
import type { Fault, Message, PagingDraft } from '../model/state.ts';

const OFFERS_KEPT = 40;
const RECEIPTS_KEPT = 12;

type Send = Pick<Offer, 'alarmId' | 'isFollowOn'> & { sendId: string };

/** Notes which offers still stand, and the receipts by which a phone's reply names one. */
export function trackOffers(draft: PagingDraft, night: Roll): void {
  if (night.isNewMission || !night.mission) draft.offers = [];
  const sends: { sendId: string; pager?: string; result: SendResult }[] = [
    ...inputsOf(night, 'sent').map(({ pageId, pager, result }) => ({ sendId: pageId, pager, result })),
    ...inputsOf(night, 'queued-job-run').map(({ jobId, result }) => ({ sendId: jobId, result })),
  ];
  for (const offer of draft.offers) {
    const run = watchedRunOf(night, offer.sessionId);
    offer.isOpen = run !== undefined && unansweredRequestOf(draft, run, night.policy)?.id === offer.requestId;
    for (const { sendId, pager = offer.pager, result } of sends) {
      if (pager !== offer.pager || !offer.sendIds.includes(sendId)) continue;
      offer.sendIds = offer.sendIds.filter((id) => id !== sendId);
      if (result.status === 'delivered' && result.receipt)
        offer.receipts = [...offer.receipts, result.receipt].slice(-RECEIPTS_KEPT);
    }
    offer.sendIds = offer.sendIds.filter((id) => isOnItsWay(draft, id, offer.pager, night.now));
  }
}

/** A send whose engine died has no result. Its next try has the same id, and may carry another offer. */
function isOnItsWay({ pages, errands }: PagingDraft, sendId: string, pager: string, now: number): boolean {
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
  draft: PagingDraft,
  night: Roll,
  pager: PagerTraits,
  faults: Fault[],
  { sendId, ...send }: Send,
): Pick<Message, 'details' | 'offer'> {
  if (!pager.detailsRoom && !pager.choices) return {};
  const candidates = faults.flatMap(({ sessionId }) => {
    const run = watchedRunOf(night, sessionId);
    const request = run && unansweredRequestOf(draft, run, night.policy);
    if (!request) return [];
    const heading = `${headingOf(run, request)}:\n`;
    const shown = excerptOf(request, (pager.detailsRoom ?? 0) - heading.length);
    // Allow stands only beside the whole command. A masked secret could hide any part of it.
    const choices = request.choices.filter(
      (choice) => pager.choices?.includes(choice) && (choice !== 'allow' || (shown !== '' && shown === request.text)),
    );
    const details = shown ? heading + shown : choices.length > 0 ? `The answers are for ${run.name}.` : '';
    return details ? { sessionId: run.facts.id, requestId: request.id, choices, details } : [];
  });
  const first = candidates.find(({ choices }) => choices.length > 0) ?? candidates[0];
  if (!first) return {};
  const { details, ...about } = first;
  if (about.choices.length === 0) return { details };
  const { code, choices } = keepOffer(draft, { ...about, ...send, pager: pager.name }, sendId);
  return { details, offer: { code, choices } };
}

/** Last words end with their point. Anything else begins with it. */
function excerptOf({ kind, text }: OpenRequest, room: number): string {
  if (room <= 1) return '';
  const masked = maskSecrets(text);
  if (masked.length <= room) return masked;
  const cut = kind === 'stopped' ? `…${masked.slice(1 - room)}` : `${masked.slice(0, room - 1)}…`;
  return cut.replace(/\p{Surrogate}/gu, '');
}

function keepOffer(
  draft: PagingDraft,
  fields: Omit<Offer, 'code' | 'isOpen' | 'sendIds' | 'receipts' | 'confirmations'>,
  sendId: string,
): Offer {
  const known = draft.offers.find(({ pager, requestId }) => pager === fields.pager && requestId === fields.requestId);
  if (known) return Object.assign(known, fields, { sendIds: [...known.sendIds, sendId] });
  const code = createHash('sha256').update(`${fields.alarmId} ${fields.requestId}`).digest('hex').slice(0, 8);
  const offer = { ...fields, code, isOpen: true, sendIds: [sendId], receipts: [], confirmations: 0 };
  draft.offers = [...draft.offers, offer].slice(-OFFERS_KEPT);
  return offer;
}
