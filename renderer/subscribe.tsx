import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { encode } from 'uqr';
import type { Subscription } from '../main/contract/settings.ts';

/** How to make a phone hear an ntfy pager. */
export function Subscribe({ topic, androidLink, phones }: Subscription): JSX.Element {
  return (
    <div class="subscribe">
      <QrCode text={androidLink} label="QR code that subscribes an Android phone" />
      <div class="stack">
        <p>Subscribe to this topic in the ntfy app. Keep it secret.</p>
        <code>{topic}</code>
      </div>
      {phones.map(({ name, steps }) => (
        <details key={name}>
          <summary>Make it ring on {name}</summary>
          <ol>
            {steps.map((step) => (
              <li key={step}>{step}</li>
            ))}
          </ol>
        </details>
      ))}
    </div>
  );
}

export function QrCode({ text, label }: { text: string; label: string }): JSX.Element {
  const { data, size } = encode(text, { border: 3 });
  const dots = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : '')));
  // It appears on request, and cannot be scanned while a part of it is out of sight.
  const code = useRef<SVGSVGElement>(null);
  useEffect(() => void code.current?.scrollIntoView({ block: 'nearest' }), [text]);
  return (
    <svg
      ref={code}
      class="qr"
      viewBox={`0 0 ${size} ${size}`}
      role="img"
      aria-label={label}
      shape-rendering="crispEdges"
    >
      <rect width={size} height={size} fill="#fff" />
      <path d={dots.join('')} />
    </svg>
  );
}
