import { Notification } from 'electron';
import { escapeMarkup } from '../base/text.ts';
import { assetPath } from './assets.ts';

/** The latest notifications are kept, as one that is garbage-collected no longer reports its click. */
const recent: Notification[] = [];

export function notify(title: string, text: string, onClick: () => void): void {
  if (!Notification.isSupported()) return;
  // Linux's notification servers read markup in the body.
  const body = process.platform === 'linux' ? escapeMarkup(text) : text;
  const notification = new Notification({ title, body, silent: true, icon: assetPath('icon.png') });
  notification.on('click', onClick).show();
  recent.unshift(notification);
  recent.splice(10);
}
