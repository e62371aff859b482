/** Perch's mark, as SVG paths on a 36 × 36 grid. The panel draws it, and the tray's icons are made from it. */
export const BIRD = {
  body: 'M23 5a6 6 0 0 1 5.6 3.9l4.4 1.9-4 2.2c0 8-4.8 12.5-12 12.5H3.5L17.7 8A6 6 0 0 1 23 5Z',
  perch: 'M16.5 26v5.5M22 25v6.5M9 31.5h21',
  eye: { cx: 23.5, cy: 11, r: 1.6 },
};
