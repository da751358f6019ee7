import { Folder, Info, MessageSquareText } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Choice, NextStep, RequestView } from '../main/contract/answers.ts';
import { ask } from './bridge.ts';
import { useDraft } from './drafts.ts';
import { Copy, ErrorLine } from './parts.tsx';
import './styles/answer-box.css';

/** A click that was on its way to something else must not answer. */
export const CLICK_LOCK_MS = 700;

interface Props {
  step: NextStep;
  /** Is told that an answer has arrived, for a place that shows that after the box has gone. */
  onAnswered?(outcome: string): void;
}

/** What a faulty run asks or last said, and every way to get it going from here. */
export function AnswerBox(props: Props): JSX.Element {
  const { name, request, resumeCommand, advice, terminalCommand } = props.step;
  const command = resumeCommand ?? terminalCommand;
  return (
    <div class="answer-box">
      {/* Nothing that was typed, focused or scrolled carries over to another request. */}
      {request && <OpenRequest key={request.id} request={request} {...props} />}
      {advice && (
        <p class="about">
          <Info />
          {advice}
        </p>
      )}
      {resumeCommand && <small>To take {name} up again, run this in a terminal</small>}
      {command && (
        <div class="choices">
          <Copy text={command} />
        </div>
      )}
    </div>
  );
}

export function takesAnswer({ request }: NextStep): boolean {
  return request?.choices.some((choice) => choice !== 'stop') ?? false;
}

function OpenRequest({ step, request, onAnswered }: Props & { request: RequestView }): JSX.Element {
  const { id, kind, heading, text, cwd, reason, options = [], choices } = request;
  const [reply = '', setReply] = useDraft<string>(`reply ${id}`);
  // The box may be gone while an answer is under way. It must come back with the reason, if that did nothing.
  const [result, setResult] = useDraft<{ outcome?: string; error?: string }>(`result ${id}`);
  const [isLocked, setLocked] = useState(true);
  const [isSeenWhole, setSeenWhole] = useState(false);
  const words = useRef<HTMLPreElement>(null);
  function noteScrolling(): void {
    const { scrollTop = 0, clientHeight = 0, scrollHeight = 0 } = words.current ?? {};
    if (scrollTop + clientHeight >= scrollHeight - 2) setSeenWhole(true);
  }
  useEffect(() => {
    // A stopped run's last words are shown from their end, where the question usually is.
    if (kind === 'stopped') words.current?.scrollTo(0, words.current.scrollHeight);
    const timer = setTimeout(() => {
      setLocked(false);
      noteScrolling();
    }, CLICK_LOCK_MS);
    return () => clearTimeout(timer);
  }, []);

  async function answer(choice: Choice, words: string): Promise<void> {
    setLocked(true);
    setResult();
    try {
      const outcome = await ask({ type: 'answer', sessionId: step.sessionId, requestId: id, choice, text: words });
      if (onAnswered) onAnswered(outcome);
      else setResult({ outcome });
      setReply();
    } catch (error) {
      setResult({ error: (error as Error).message });
    }
    setLocked(false);
  }
  // Once something is typed, the buttons that would throw it away are disabled.
  const isTyped = reply !== '';
  const hasOptions = options.length > 0 && choices.includes('reply');
  const main = (isTyped ? (['reply', 'deny'] as const) : (['allow', 'continue', 'reply', 'deny'] as const)).find(
    (choice) => choices.includes(choice),
  );
  const button = (choice: Choice, label: string, isReady: boolean): JSX.Element | false =>
    choices.includes(choice) && (
      <button
        type="button"
        class={choice === main && (isTyped || !hasOptions) ? 'primary' : undefined}
        disabled={isLocked || !isReady}
        onClick={() => answer(choice, reply)}
      >
        {label}
      </button>
    );
  const prompt = hasOptions ? 'Another answer' : choices.includes('reply') ? 'Your reply' : 'Why not, if you deny it';
  const mustScroll = choices.includes('allow') && !isSeenWhole && !isLocked;

  return (
    <>
      {/* The popup may list several runs above this box. */}
      {(text || takesAnswer(step)) && (
        <small>
          {text ? heading : step.name}
          {mustScroll && ' · scroll to its end to allow it'}
        </small>
      )}
      {text && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and the keyboard must reach it
        <pre ref={words} class={kind} tabIndex={0} onScroll={noteScrolling}>
          {text}
        </pre>
      )}
      {(cwd || reason) && (
        <div>
          {cwd && (
            <p class="about">
              <Folder role="img" aria-label="Folder" />
              {cwd}
            </p>
          )}
          {reason && (
            <p class="about">
              <MessageSquareText role="img" aria-label="Its reason" />
              {reason}
            </p>
          )}
        </div>
      )}
      {hasOptions && (
        <div class="choices options">
          {options.map((option) => (
            <button
              key={option}
              type="button"
              class="primary"
              disabled={isLocked || isTyped}
              onClick={() => answer('reply', option)}
            >
              {option}
            </button>
          ))}
        </div>
      )}
      {/* Stop has a button of its own, beside the run. */}
      {takesAnswer(step) && (
        <div class="choices">
          {/* Enter makes a new line. Only a button sends. */}
          <textarea
            rows={1}
            aria-label={`${prompt}, for ${step.name}`}
            placeholder={prompt}
            value={reply}
            onInput={(event) => setReply(event.currentTarget.value)}
          />
          {button('reply', 'Send', reply.trim() !== '')}
          {button('continue', 'Continue', !isTyped)}
          {button('deny', 'Deny', true)}
          {button('allow', 'Allow', isSeenWhole && !isTyped)}
        </div>
      )}
      {result?.outcome && <p role="status">{result.outcome}</p>}
      <ErrorLine text={result?.error} />
    </>
  );
}
