// Pieces that blocks share.

const HILLS =
  "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 8 6'><path fill='#e4e7f7' d='M0 0h8v6H0z'/>" +
  "<circle cx='6' cy='1.7' r='.6' fill='#fff'/><path fill='#c3c9ee' d='M2 6l3.5-3L8 5v1z'/>" +
  "<path fill='#a5aee5' d='M0 4.5l2.5-2.2L6.5 6H0z'/></svg>";

/** Stands in until the user chooses a picture. */
export const PLACEHOLDER_IMAGE = `data:image/svg+xml,${encodeURIComponent(HILLS)}`;

export const BUTTON_CSS = `.ui-button { display: inline-block; padding: 0.7em 1.3em; border: 1px solid transparent; border-radius: 0.6em; background: var(--primary, #3f51d9); color: var(--on-primary, #fff); font-weight: 600; line-height: 1.3; text-decoration: none; }
.ui-button:hover { filter: brightness(0.92); }
.ui-button-quiet { border-color: color-mix(in srgb, currentColor 22%, transparent); background: none; color: inherit; }`;

export const GRID_CSS = `.ui-grid { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(15rem, 100%), 1fr)); gap: 1.5rem; }`;

export const CARD_CSS = `.ui-card { padding: 1.75rem; border: 1px solid color-mix(in srgb, currentColor 12%, transparent); border-radius: 1rem; }
.ui-card h3 { margin: 0 0 0.5rem; font-size: 1.2rem; }
.ui-card p { margin: 0; line-height: 1.6; }`;

export const SECTION_CSS = `.ui-section { box-sizing: border-box; max-width: 72rem; margin-inline: auto; padding: clamp(3rem, 7vw, 6rem) 1.5rem; }
.ui-center { text-align: center; }
.ui-eyebrow { margin: 0 0 1rem; color: var(--primary, #3f51d9); font-size: 0.85rem; font-weight: 600; letter-spacing: 0.08em; text-transform: uppercase; }
.ui-display { margin: 0 0 1.25rem; font-size: clamp(2.4rem, 5.5vw, 4.25rem); line-height: 1.05; letter-spacing: -0.03em; text-wrap: balance; }
.ui-title { margin: 0 0 1rem; font-size: clamp(1.8rem, 3.5vw, 2.6rem); line-height: 1.15; letter-spacing: -0.02em; text-wrap: balance; }
.ui-lead { max-width: 38rem; margin: 0 0 2.25rem; font-size: 1.2rem; line-height: 1.6; opacity: 0.78; }
.ui-center .ui-lead { margin-inline: auto; }
.ui-actions { display: inline-flex; flex-wrap: wrap; justify-content: center; gap: 0.75rem; }`;
