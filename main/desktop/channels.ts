export const REQUEST_CHANNEL = 'watchdog:request';
export const VIEW_CHANNEL = 'watchdog:view';
