import { useEffect, useState } from 'preact/hooks';
import { errorMessage, send } from '../store.ts';

/** Long enough that a half-typed word is not reported as invalid. */
const TYPING_PAUSE_MS = 250;

/** Validates a setting's value as it is typed. The problem is `''` if the value is valid or `undefined`. */
export function useValidation(
  key: string,
  value: unknown,
  describe = errorMessage,
): [problem: string, setProblem: (problem: string) => void] {
  const [problem, setProblem] = useState('');
  useEffect(() => {
    if (value === undefined) {
      setProblem('');
      return undefined;
    }
    let current = true;
    const timer = setTimeout(() => {
      void send('settings.check', { key, value })
        .then(() => '', describe)
        .then((found) => current && setProblem(found));
    }, TYPING_PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [key, JSON.stringify(value)]);
  return [problem, setProblem];
}
