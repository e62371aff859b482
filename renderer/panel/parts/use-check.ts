import { useEffect, useState } from 'preact/hooks';
import { reasonOf, send } from '../store.ts';

/** Long enough that a word half typed is not called wrong. */
const TYPING_PAUSE_MS = 250;

/** Why the app would refuse this value for a setting, or `''`. `undefined` stands for nothing typed. */
export function useCheck(key: string, value: unknown): [problem: string, setProblem: (problem: string) => void] {
  const [problem, setProblem] = useState('');
  useEffect(() => {
    if (value === undefined) {
      setProblem('');
      return undefined;
    }
    let current = true;
    const timer = setTimeout(() => {
      void send('settings.check', { key, value })
        .then(() => '', reasonOf)
        .then((found) => current && setProblem(found));
    }, TYPING_PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [key, JSON.stringify(value)]);
  return [problem, setProblem];
}
