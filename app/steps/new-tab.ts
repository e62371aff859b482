/** As a step's `tab`: the latest tab that this item's steps have opened, and that is still open. */
export const NEW_TAB = 'opened';
