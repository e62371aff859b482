import type { ComponentProps, VNode } from 'preact';
import { BIRD } from '#app/contract/logo.ts';

const ring = (x: number, y: number, r: number): string =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const box = (x: number, y: number, w: number, h: number, r: number): string =>
  `M${x + r} ${y}h${w - 2 * r}q${r} 0 ${r} ${r}v${h - 2 * r}q0 ${r} ${-r} ${r}h${2 * r - w}q${-r} 0 ${-r} ${-r}v${2 * r - h}q0 ${-r} ${r} ${-r}Z`;

/** Strokes on a 16 × 16 grid. */
const PATHS = {
  sessions: `${box(1.5, 2.5, 13, 11, 2)}M1.5 6h13`,
  logins: `${ring(5, 11, 3)}M7.2 8.8 13.5 2.5M11.5 4.5l2 2`,
  recipes: 'M6 4h8M6 8h8M6 12h5M2.5 4v.1M2.5 8v.1M2.5 12v.1',
  activity: 'M1.5 8h3l2-5 3 10 2-5h3',
  apps: [box(2, 2, 5, 5, 1.5), box(9, 2, 5, 5, 1.5), box(2, 9, 5, 5, 1.5), box(9, 9, 5, 5, 1.5)].join(''),
  settings: `M2 4.5h6.5M12.5 4.5H14M2 11.5h1.5M7.5 11.5H14${ring(10.5, 4.5, 2)}${ring(5.5, 11.5, 2)}`,
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  resume: 'M5 3.5v9L12.5 8Z',
  add: 'M8 3v10M3 8h10',
  close: 'm4 4 8 8M12 4l-8 8',
  check: 'm3 8.5 3.3 3.3L13 4.5',
  back: 'M10 3 5 8l5 5',
  cloud: 'M4.5 12.5a3 3 0 0 1-.4-6 4 4 0 0 1 7.8 0 3 3 0 0 1-.4 6Z',
  warning: `${ring(8, 8, 6.3)}M8 4.8v3.7M8 11v.1`,
  person: `${ring(8, 5, 2.7)}M2.8 14c.4-5 10-5 10.4 0`,
  reload: 'M13 8a5 5 0 1 1-1.6-3.7M13 2.5v3h-3',
  lock: 'M4 7.5h8V13H4zM5.5 7.5V5.5a2.5 2.5 0 0 1 5 0v2',
  insecure: 'M8 2.5 14 13H2zM8 6.5v3M8 11v.2',
  search: `${ring(7, 7, 4.5)}m7.8 3.3 3.5 3.5`,
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton({
  icon,
  label,
  ...rest
}: { icon: IconName; label: string } & ComponentProps<'button'>): VNode {
  return (
    <button class="quiet" aria-label={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

export function Bird(): VNode {
  return (
    <svg class="bird" viewBox="0 0 36 36" aria-hidden="true">
      <path d={BIRD.body + BIRD.perch} />
      <circle {...BIRD.eye} />
    </svg>
  );
}
