/** What the other jobs of the page script ask about a control. */
export { nameOf } from './names.ts';
export { isField, NATIVE_CONTROLS, roleOf, takesOwnClick } from './roles.ts';
export { isDisabled, statesOf } from './states.ts';
