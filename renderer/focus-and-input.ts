/** When the focused control goes, focus moves to the heading of the nearest part that is left, and not to nothing. */
export function keepFocus(): void {
  let focusPath: Element[] = [];
  document.addEventListener('focusin', (event) => {
    focusPath = event.composedPath().filter((target) => target instanceof Element);
  });
  new MutationObserver(() => {
    if (focusPath[0]?.isConnected !== false || document.activeElement !== document.body) return;
    const part = focusPath.find((element) => element.isConnected && element.matches('section, body'));
    const heading = part?.querySelector<HTMLElement>('h1, h2');
    heading?.setAttribute('tabindex', '-1');
    heading?.focus();
  }).observe(document.body, { childList: true, subtree: true });
}

/** Ignores a double click and a held Enter, which would also press whatever has come into a button's place. */
export function ignoreRepeats(): void {
  const isOnButton = ({ target }: Event): boolean => target instanceof Element && target.closest('button') !== null;
  const swallow = (event: Event): void => {
    event.preventDefault();
    event.stopPropagation();
  };
  let beganOnButton = false;
  const onPress = (event: MouseEvent): void => {
    if (event.detail <= 1) beganOnButton = isOnButton(event);
    else if (beganOnButton) swallow(event);
  };
  document.addEventListener('mousedown', onPress, true);
  document.addEventListener('click', onPress, true);
  document.addEventListener(
    'keydown',
    (event) => event.repeat && event.key === 'Enter' && isOnButton(event) && swallow(event),
    true,
  );
}

/** Leaves the focused field when the window closes, so that it saves. */
export function leaveFieldOnClose(): void {
  window.addEventListener('beforeunload', () => document.activeElement?.dispatchEvent(new FocusEvent('blur')));
}

const INACTIVE_AFTER_MS = 10 * 60_000;

/** Returns a function that says whether the window has gone unused for so long that its page may be switched. */
export function trackInactivity(): () => boolean {
  let usedAt = Date.now();
  const note = (): void => {
    usedAt = Date.now();
  };
  for (const type of ['pointerdown', 'keydown', 'wheel']) document.addEventListener(type, note, true);
  return () => Date.now() - usedAt > INACTIVE_AFTER_MS;
}
