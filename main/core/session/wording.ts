import { linesOutsideCode, type Sentence, sentencesOf } from './prose.ts';

export const ENDINGS = ['question', 'blocked', 'paused', 'finished', 'unclear'] as const;
export type Ending = (typeof ENDINGS)[number];

// A wrong "stopped short" wakes someone and a wrong "finished" hides a dead night, so in doubt these say "unclear".

const EDGE_SENTENCES = 3;

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

const TOOL_CALL = anyOf(
  /^(?:\w{1,10} )?<\/?(?:\w+:)?(?:invoke|function_calls|tool_call|tool_use|function=|parameter[ =])|<\/(?:\w+:)?invoke>$/,
  /^(?:assistant )?to=(?:functions|multi_tool_use)\.|^\{ ?"(?:name|tool)": ?"[\w.]+", ?"(?:arguments|input|parameters)"/,
);

// Asking.
const IS_QUESTION = /\?\W{0,4}$/;
const IS_ADDRESSED = /\b(?:you|your|I|me|we|which)\b|^(?:proceed|continue|(?:does|is) (?:this|that))\b/i;
const OFFERS =
  /\b(?:want|like|need) (?:me )?to\b|\b(?:shall|should) (?:I|we)\b|^(?:do you )?want\b|^would you like\b|\bready to\b/i;
const ASKS_FOR_MORE_WORK =
  /\b(?:anything|something|what) else\b|\bwhat(?:'s| is)? next\b|\bnext\?|^(?:ready for|any (?:other|more))\b|\bhow can I help\b/i;
const NAMES_OPTION = /\b(?:options?|approach(?:es)?)\b/i;
const ASKS_PERMISSION = anyOf(
  /\b(?:shall|should|may|can) (?:I|we)\b(?! also)|\b(?:ok(?:ay)?|safe|good|ready|green light|permission) (?:for me )?(?:to|if I)\b/,
  /\bdo you (?:approve|confirm|authori[sz]e)\b|^(?:proceed|continue|go ahead|confirm|push|deploy|publish|merge|delete)\b/,
);
const ASKS_TO_GO_ON = anyOf(
  /\b(?:I|we|me to|ready to|ok(?:ay)? to|like to|want to) (?:now |just )?(?:continue|keep going|go on|carry on|resume)\b/,
  /\b(?:ready for|move on to|start|begin) (?:the \w+ )?(?:step|phase|stage)\b|\bmove on to (?:task|part)\b/,
  /\b(?:I|we|ready to|ok(?:ay)? to) (?:proceed|go ahead)\b|\b(?:me|you want|you like) to proceed\b|^(?:continue|proceed|keep going|go on)\b/,
  /\bme to \w+(?: \w+)? the (?:rest|remaining)\b|\band (?:proceed|continue|move on) (?:to|with)\b/,
);
const ASKS_OPINION = /\b(?:looks?|sounds?|makes? sense|helps?|better|works?|thoughts|try|test)\b/i;
const ASKS_WHICH = /(?:^|[:,—–] )(?:which|what|where|who|how (?:should|would|do|many))\b/i;
const NEEDS_ANSWER = anyOf(
  /\bplease (?:provide|specify|clarify|choose|select|pick|share|paste|tell me|confirm|advise|answer)\b/,
  /(?:^|[—–:] )(?:paste|reply|pick one|choose one|tell me (?:which|what|where|how))\b|\blet me know (?:which|how you)\b/,
  /\b(?:give me|tell me|let me know|pick|choose|click) your (?:preference|choice|decision|answer)s?\b/,
  /\b(?:confirm|decide|clarify|questions?|decisions?)\b.{0,40}\bbefore I\b/,
  /\bneed (?:your (?:call|decision|input|answer|confirmation|choice)|(?:some |a )?(?:clarification|decision))\b|\b(?:I|we)(?:'ll|'d)? (?:\w+ )?need to know\b/,
  /\b(?:awaiting|waiting (?:for|on)) your (?:response|answer|reply|input|decision|choice|instructions)\b|\buntil I know\b/,
);

// What cannot be undone, as something still to do: "I would delete", and not "deleted" or "the delete button".
const RISKY_COMMAND =
  /\b(?:git push|(?:p?npm|yarn|cargo) publish|kubectl delete|terraform (?:apply|destroy)|rm -[rf]+|drop (?:table|database)|reset --hard)\b/i;
const IRREVERSIBLE = anyOf(
  /(?:^|, |\b(?:I|we|I'll|I'd|will|would|to|and|then|with|before|is) )(?:now |just |permanently |force[- ]?)?(?:push|publish|deploy|releas|ship|merg|delet|drop|dropp|wip|eras|purg|destroy|truncat|overwrit|pay|purchas|buy|charg|refund)(?:e|ing)?\b(?! (?:notes?|back)\b)/,
  /\b(?:to|on|in|against) (?:the )?prod(?:uction)?\b|\bsend (?:\w+ ){0,3}(?:e-?mails?|invoices?|payments?)\b/,
  /\b(?:irreversible|cannot be undone|can't be undone)\b|\bremove (?:\w+ ){0,3}(?:branch|database|bucket|backup|volume)/,
  RISKY_COMMAND,
);
const WAITS_FOR_LEAVE =
  /\b(?:need|needs|awaiting|waiting (?:for|on)) your (?:go-ahead|approval|permission|confirmation|ok)\b|\bplease (?:confirm|approve)\b/i;

// Stopping short without a question.
const GIVES_UP = anyOf(
  /\b(?:cannot|can't|unable to|not able to|no way to) (?:\w+ly )?(?:proceed|continue|go (?:on|further)|make (?:\w+ )?progress)\b/,
  /(?:^|\bI(?: am|'m| was)? (?:still )?)(?:cannot|can't|unable to|couldn't|could not|wasn't able to) (?:complete|finish|fix|resolve|do (?:this|that|it))\b/,
  /(?:^|\bI(?: am|'m)? (?:still )?)(?:cannot|can't|unable to) (?:commit|push|run|access|write|edit|create|reach|connect|deploy|help)\b/,
  /\b(?:I|we)(?: am|'m| are|'re) (?:\w+ly |still |now )?(?:blocked|stuck|giving up)\b|\bI give up\b|\b(?:run|ran) out of (?:ideas|options)\b/,
  /^(?:status: |still )?(?:blocked|halted)(?: on| by| until|[:.]| [—–-]|$)|^blocker:(?! none)|\b(?:is|are|remains?) blocked (?:on|until)\b/,
  /\bI (?:don't|do not) have (?:\w+ ){0,2}(?:access|permissions?|credentials)\b|\bI need (?:\w+ ){0,2}(?:approval|permission|access|credentials)\b/,
  /\b(?:requires?|needs?) (?:human|manual|user|your) (?:intervention|action|approval|attention)\b/,
);
const WAITS_FOR_OWNER = anyOf(
  /\b(?:awaiting|waiting (?:for|on)|paused for) (?:you|your)\b|\buntil you\b|\bI need you to\b/,
  /\b(?:once|after|when) (?:you|that|it)\b.*\b(?:tell me|ping me|let me know)\b/,
  /\b(?:once|after|when) you\b.*\b(?:I'll|I will|I can (?:continue|proceed|resume|finish))\b/,
  /\b(?:tell me|ping me|let me know) (?:once|when)\b|\bplease (?:approve|grant|log ?in|sign in|authenticate|authori[sz]e|unlock)\b/,
);
/** It waits for the owner, unless work of its own is still running. */
const WAITS_FOR_IT =
  /\b(?:once|after|when) (?:that|it)\b.*\b(?:I'll|I will|I can (?:continue|proceed|resume|finish))\b/i;
/** These count only where no work is reported done: after it, "please rerun it" is advice. */
const HANDS_OVER = anyOf(
  /(?:^|[—–,] )(?:please (?!let me know|note|see|feel)\w+|now (?:run|try|restart)|you(?:'ll| will)? (?:need to|must|have to))\b/,
  /^(?:I )?(?:tried|attempted)\b.*\bbut (?:\w+ ){0,3}(?:fail|cannot|can't|couldn't|isn't)|\b(?:was|were) (?:denied|refused) by\b/,
  /^(?:report back|send me)\b|\band I'll (?:retry|try again|continue|resume|proceed)\b/,
);
const ANNOUNCES_STEP = anyOf(
  /(?:^|[,;—–] )(?:(?:now|next|first|then|so|ok(?:ay)?),? )*(?:let me|let's|I'll|I will|I'm (?:going|about) to|I am going to|I need to) (?!know|wait|be\b|leave|stop|stay|keep (?:that|this|it|an)|hold|pause|remember|not|never|stand|sum|recap)/,
  /^(?:(?:now|next,?|I'm now|I am now) \w+ing|(?:I'm )?(?:continuing|proceeding|moving on|moving to|starting (?:on|with)))\b/,
);
const IS_CONDITIONAL =
  /\b(?:if|when|whenever|once|unless|as soon as|going forward|from now on|in future|next time|say the word)\b/i;
const WORK_REMAINS = anyOf(
  /\b(?:say|type|reply|run|re-?run|select)\b.{0,60}\b(?:to )?(?:continue|resume)\W*$/,
  /\bnext (?:session|iteration)(?::| (?:will|should|picks)\b)|\b(?:deferred|left|continue|resume) (?:\w+ ){1,2}(?:next|new|fresh) session\b/,
  /\b[1-9]\d* (?:\w+ )?(?:tasks?|steps?|stor(?:y|ies)|phases?|tickets?|epics?) (?:still )?(?:remain|left|to go)/,
  /\b(?:I|we) still (?:need|have) to\b|\bI(?:'m| am|'ve)? (?:\w+ )?(?:out of|low on) (?:context|time)\b|^status: in.?progress\b|\blet me continue\b/,
  /\bready to (?:start|begin|implement|proceed|continue)\b.*\b(?:when|whenever|once) you\b/,
);

// Finishing.
const DID =
  '(?:fixed|added|implemented|updated|created|removed|changed|committed|pushed|merged|completed|finished|refactored|renamed|replaced|restored|reverted|moved|resolved|addressed|deleted|wrote|written|saved|installed|opened|applied|modified|published|released|deployed|shipped)';
const REPORTS_DONE = anyOf(
  /^(?:all |both )?(?:done|finished|complete|set|clean|green|good)(?:[.!,:;]| [—–-]|$)|\bno (?:findings|issues found|(?:further )?(?:action|changes?) needed)\b/,
  new RegExp(`(?:^|\\bI(?:'ve| have)? (?:also |now )?)(?:successfully )?${DID}\\b`),
  new RegExp(
    `\\b(?:is|are|has been|have been|all|now) (?:now |all |fully )?(?:${DID}|done|complete|in place|working|up to date|live)\\b`,
  ),
  /\b(?:tests?|suite|checks?|builds?|hooks|everything|all) (?:\w+ ){0,2}(?:pass|passes|passed|passing|green|succeeds|succeeded|clean|cleanly|works|looks good)\b/,
  /\b(?:complete|completed|successfully|merged|opened|closed)(?:[.!:]|$)|^clean build\b|\bready (?:for (?:review|merge)|to (?:commit|merge|push|use))\b/,
  /\bsummary of (?:the |all )?(?:changes|fixes|what)|\bwhat (?:I |was )?changed\b|^changes made\b|\bnow (?:works|properly|correctly)\b/,
);
/** A reply's first sentence is often a headline: "Both typos fixed." */
const HEADLINE = new RegExp(
  `^(?:(?!(?:no|some|first|of) )[^ ,:]+ ){1,5}(?:${DID}|done)(?: \\w+ly)?(?:[.!,:]| [—–-]| and\\b|$)`,
  'i',
);
const DENIES =
  /\b(?:not|no longer|never|nothing|none|until|if|once|when|whether|almost|nearly|mostly|partly|partially|half|will|would|should)\b|n't/i;
/** Any of these, anywhere, is reason enough not to say "finished". */
const LOOSE_END = anyOf(
  /(?<!\b(?:no|zero|0|nothing) )\b(?:(?<!\ball (?:\w+ )?)remaining|blocked(?! by)|blockers?)\b|\b(?:in.progress|so far|unfinished|incomplete|halfway|not (?:yet )?(?:done|finished|complete|implemented|started)|yet to)\b/,
  /\b[1-9]\d* (?:tests? )?(?:fail|fails|failed|failing)\b|\bstill (?:\w+ )?(?:fail|broken|open|need|missing|pending|running|to do)|\b(?:is|are) (?:failing|broken|unavailable)\b|\b(?:what's|work) left\b/,
  /^(?:next|up next|to ?do)\b(?! steps|\.\w)|\bnext (?:task|phase|story|ticket|up)\b|\b(?:step|phase|part|task|batch) \d+ (?:of \d+ )?(?:is )?(?:done|completed?)\b|\b(?:when|once|until) \w+ (?:\w+ ){0,2}(?:recovers|finishes|completes|ends)\b/,
  /\b(?:I|we) (?:cannot|can't|(?:was|am) unable)\b|\brunning in the background\b|\bwaiting (?:for|on)\b|^you (?:need to|must)\b/,
);

interface Outline {
  all: string[];
  opening: string[];
  /** The last few sentences, with any list among or after them. */
  closing: string[];
  /** The last sentence that is not in a list. */
  last: string;
}

/**
 * What a turn's final reply says of the work, in English. `asksLeave` means that it asks leave for what cannot be
 * undone, which no judge may overrule.
 */
export function readWording(text: string, isWorkRunning = false): { ending: Ending; asksLeave: boolean } {
  const lines = linesOutsideCode(text);
  const isToolCall = lines.some((line) => TOOL_CALL.test(line.slice(0, 200)));
  if (text.trim() === '' || isToolCall) return { ending: 'paused', asksLeave: false };
  const reply = outline(sentencesOf(lines, RISKY_COMMAND));
  const reportsDone = [...reply.opening, ...reply.closing].some(claimsDone);
  if (asksLeave(reply)) return { ending: 'question', asksLeave: true };
  const isFinished = reportsDone && !reply.all.some((sentence) => LOOSE_END.test(sentence));
  return {
    ending: stopsShort(reply, reportsDone, isWorkRunning) ?? (isFinished ? 'finished' : 'unclear'),
    asksLeave: false,
  };
}

function outline(sentences: Sentence[]): Outline {
  const all = sentences.map(({ text }) => text);
  const unlisted = sentences.flatMap(({ isListed }, index) => (isListed ? [] : [index]));
  return {
    all,
    opening: all.slice(0, EDGE_SENTENCES),
    closing: all.slice(unlisted.at(-EDGE_SENTENCES) ?? 0),
    last: all[unlisted.at(-1) ?? all.length - 1] ?? '',
  };
}

function claimsDone(sentence: string, index: number): boolean {
  const claim = REPORTS_DONE.exec(sentence) ?? (index === 0 ? HEADLINE.exec(sentence) : null);
  if (!claim || IS_QUESTION.test(sentence)) return false;
  return !DENIES.test(sentence.slice(0, claim.index + claim[0].length));
}

/**
 * Whether a reply asks for leave. "Shall I push?" asks leave. "Want me to push?" does too, unless it follows finished
 * work: then it is an offer.
 */
function asksLeave({ all, closing }: Outline): boolean {
  const followsFinishedWork = all.some(claimsDone);
  const isProposed = closing.some((sentence) => IRREVERSIBLE.test(sentence));
  return closing.some((sentence) => {
    if (WAITS_FOR_LEAVE.test(sentence)) return isProposed;
    if (!IS_QUESTION.test(sentence)) return false;
    // "Shall I go on?" asks leave for whatever was just proposed.
    if (ASKS_TO_GO_ON.test(sentence)) return isProposed;
    const asks = ASKS_PERMISSION.test(sentence) || (OFFERS.test(sentence) && !followsFinishedWork);
    return asks && IRREVERSIBLE.test(sentence);
  });
}

function stopsShort(
  { all, opening, closing, last }: Outline,
  reportsDone: boolean,
  isWorkRunning: boolean,
): Ending | null {
  const says = (sentences: string[], ...patterns: RegExp[]): boolean =>
    sentences.some((sentence) => !/^if\b/i.test(sentence) && patterns.some((pattern) => pattern.test(sentence)));
  const edges = [...opening, ...closing];
  const asked = closing.filter((sentence) => IS_QUESTION.test(sentence));
  // A lone question that names nobody and is followed by more, such as "Why did it fail?", is the reply's own.
  const questions = asked.filter((question) => asked.length > 1 || question === last || IS_ADDRESSED.test(question));

  if (says(closing, NEEDS_ANSWER) || questions.some((question) => needsAnswer(question, reportsDone)))
    return 'question';
  if (says(edges, GIVES_UP) || says(closing, WAITS_FOR_OWNER, WAITS_FOR_LEAVE)) return 'blocked';
  if (says(closing, WAITS_FOR_IT)) return isWorkRunning ? 'paused' : 'blocked';
  if (says(questions, ASKS_TO_GO_ON) || says(closing, WORK_REMAINS)) return 'paused';
  if (!reportsDone && says(edges, HANDS_OVER)) return 'blocked';
  const endsOnStep = last === all.at(-1) || /^(?:next|now)\b/i.test(last);
  return endsOnStep && ANNOUNCES_STEP.test(last) && !IS_CONDITIONAL.test(last) ? 'paused' : null;
}

function needsAnswer(question: string, reportsDone: boolean): boolean {
  if (ASKS_TO_GO_ON.test(question) || ASKS_FOR_MORE_WORK.test(question)) return false;
  if (ASKS_WHICH.test(question)) return true;
  if (!OFFERS.test(question)) return !(reportsDone && ASKS_OPINION.test(question));
  const isPermission = ASKS_PERMISSION.test(question) && !/^want\b/i.test(question);
  return reportsDone ? isPermission && / or /.test(question) : isPermission || NAMES_OPTION.test(question);
}
