// Redraws the app's icon and the menu bar's from Perch's mark. Needs rsvg-convert (librsvg).
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { BIRD } from '#app/contract/logo.ts';

function draw(path: string, px: number, input: string): void {
  execFileSync('rsvg-convert', ['--width', String(px), '--output', join(import.meta.dirname, '..', path)], { input });
}

const { cx, cy, r } = BIRD.eye;
const outline = `<path d="${BIRD.body}" fill="none"/><circle cx="${cx}" cy="${cy}" r="${r}" stroke="none"/>`;
const solid = `<mask id="eye"><rect width="36" height="36" fill="#fff"/><circle cx="${cx}" cy="${cy}" r="${r + 0.3}" fill="#000" stroke="none"/></mask><path d="${BIRD.body}" mask="url(#eye)"/>`;

const SHAPES = {
  idle: outline,
  working: solid,
  'needs-you': `${solid}<path d="M6 3v6" stroke-width="4"/><circle cx="6" cy="14.5" r="2.2" stroke="none"/>`,
  paused: `<g opacity=".6">${outline}</g><path d="M2 2h4v12H2zM8 2h4v12H8z" stroke="none"/>`,
};

const VARIANTS = [
  { suffix: 'Template', colour: '#000', px: 18 },
  { suffix: 'Template@2x', colour: '#000', px: 36 },
  { suffix: '', colour: '#1a9c8f', px: 36 },
];

for (const [name, shape] of Object.entries(SHAPES)) {
  for (const { suffix, colour, px } of VARIANTS) {
    const style = `fill="${colour}" stroke="${colour}" stroke-width="2.6" stroke-linecap="round" stroke-linejoin="round"`;
    const input = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 36 36"><g ${style}>${shape}<path d="${BIRD.perch}"/></g></svg>`;
    draw(`main/ui/icons/${name}${suffix}.png`, px, input);
  }
}

// The tile's size and corners follow Apple's grid for macOS icons.
const tile = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1024 1024">
  <linearGradient id="tile" x2="0" y2="1"><stop stop-color="#25b3a3"/><stop offset="1" stop-color="#0b6b62"/></linearGradient>
  <rect x="100" y="100" width="824" height="824" rx="185" fill="url(#tile)"/>
  <g transform="translate(224 224) scale(16)" fill="#fff" stroke="#fff" stroke-width="1.8" stroke-linecap="round" stroke-linejoin="round">
    <path d="${BIRD.body}"/><path d="${BIRD.perch}"/><circle cx="${cx}" cy="${cy}" r="${r * 0.8}" fill="#14796f" stroke="none"/>
  </g>
</svg>`;
draw('main/packaged/assets/icon.png', 1024, tile);
