// Ready sections. They take the site's fonts, text colour, `--primary` and `--on-primary`, and fit any width without media queries.

import type { Block } from "../catalogue";
import { BUTTON_CSS, CARD_CSS, GRID_CSS, PLACEHOLDER_IMAGE, SECTION_CSS } from "../markup";

const section = (name: string, html: string, ...css: string[]): Block => ({ group: "Sections", name, html, css });
const each = <Item>(items: Item[], write: (item: Item, index: number) => string) => items.map(write).join("");

const ACTIONS = `<div class="ui-actions"><a class="ui-button" href="/">Get started</a><a class="ui-button ui-button-quiet" href="/">Learn more</a></div>`;
const LINKS = `<a href="/">Work</a><a href="/">About</a><a href="/blog">Journal</a>`;
const BAR_CSS = `.ui-bar { box-sizing: border-box; display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: 1rem 2rem; max-width: 72rem; margin-inline: auto; padding: 1.25rem 1.5rem; }
.ui-bar nav { display: flex; flex-wrap: wrap; align-items: center; gap: 0.5rem 1.75rem; }
.ui-bar a:not(.ui-button) { color: inherit; text-decoration: none; }
.ui-brand { font-size: 1.25rem; font-weight: 700; letter-spacing: -0.02em; }
footer.ui-bar { padding-block: 2.5rem; border-top: 1px solid color-mix(in srgb, currentColor 12%, transparent); }`;

export default [
  section(
    "Hero",
    `<section class="ui-section ui-center"><p class="ui-eyebrow">New this season</p><h1 class="ui-display">Say what you do in one clear line</h1><p class="ui-lead">Add a sentence about who it is for and why they will be glad to have found you.</p>${ACTIONS}</section>`,
    SECTION_CSS,
    BUTTON_CSS,
  ),
  section(
    "Text and image",
    `<section class="ui-section ui-split"><div><p class="ui-eyebrow">Our story</p><h2 class="ui-title">Made slowly, and made to last</h2><p class="ui-lead">Tell visitors how you work, and show them the result.</p>${ACTIONS}</div><img src="${PLACEHOLDER_IMAGE}" alt="" width="800" height="600"></section>`,
    SECTION_CSS,
    BUTTON_CSS,
    `.ui-split { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); align-items: center; gap: 3.5rem; }
.ui-split img { width: 100%; height: auto; border-radius: 1.25rem; }`,
  ),
  section(
    "Features",
    `<section class="ui-section"><h2 class="ui-title">Three reasons to choose us</h2><p class="ui-lead">Keep each one short enough to read at a glance.</p><div class="ui-grid">${each(
      ["Quick to start", "Fair prices", "Real support"],
      (title, index) => `<div class="ui-card"><span class="ui-badge">${index + 1}</span><h3>${title}</h3><p>Explain the benefit in a sentence, in your customer's words.</p></div>`,
    )}</div></section>`,
    SECTION_CSS,
    GRID_CSS,
    CARD_CSS,
    `.ui-badge { display: grid; place-items: center; width: 2.75rem; height: 2.75rem; margin-bottom: 1.25rem; border-radius: 0.75rem; background: color-mix(in srgb, var(--primary, #3f51d9) 12%, transparent); color: var(--primary, #3f51d9); font-weight: 700; }`,
  ),
  section(
    "Pricing",
    `<section class="ui-section"><div class="ui-center"><h2 class="ui-title">Simple pricing</h2><p class="ui-lead">Change or cancel whenever you like.</p></div><div class="ui-grid">${each(
      [["Starter", "9"], ["Studio", "29"], ["Company", "79"]],
      ([name, price], index) =>
        `<div class="ui-card ui-plan"><h3>${name}</h3><p><strong>$${price}</strong> a month</p><ul><li>What is included</li><li>And what else</li></ul><a class="ui-button${index === 1 ? "" : " ui-button-quiet"}" href="/">Choose ${name}</a></div>`,
    )}</div></section>`,
    SECTION_CSS,
    GRID_CSS,
    CARD_CSS,
    BUTTON_CSS,
    `.ui-plan { display: grid; gap: 0.5rem; }
.ui-plan strong { font-size: 2.5rem; letter-spacing: -0.03em; }
.ui-plan ul { margin: 0 0 1rem; padding-left: 1.1rem; line-height: 1.9; list-style: disc; }
.ui-plan .ui-button { text-align: center; }`,
  ),
  section(
    "Numbers",
    `<section class="ui-section ui-center ui-grid">${each(
      [["12", "years in business"], ["480", "projects delivered"], ["98%", "come back"]],
      ([figure, meaning]) => `<p class="ui-figure"><strong>${figure}</strong> ${meaning}</p>`,
    )}</section>`,
    SECTION_CSS,
    GRID_CSS,
    `.ui-figure { margin: 0; font-size: 1.1rem; }
.ui-figure strong { display: block; color: var(--primary, #3f51d9); font-size: 4rem; line-height: 1.1; letter-spacing: -0.04em; }`,
  ),
  section(
    "Testimonial",
    `<section class="ui-section ui-center"><figure class="ui-quote"><blockquote>“Put the best thing that a customer has said about you here, in their own words.”</blockquote><figcaption><strong>Customer's name</strong>, their role</figcaption></figure></section>`,
    SECTION_CSS,
    `.ui-quote { max-width: 48rem; margin: 0 auto; }
.ui-quote blockquote { margin: 0 0 1.5rem; padding: 0; border: 0; font-size: clamp(1.5rem, 3vw, 2.4rem); line-height: 1.3; letter-spacing: -0.02em; text-wrap: balance; }`,
  ),
  section(
    "Questions",
    `<section class="ui-section ui-questions"><h2 class="ui-title">Common questions</h2>${each(
      ["How long does it take?", "What does it cost?", "Can I change my mind?"],
      (question, index) => `<details${index === 0 ? " open" : ""}><summary>${question}</summary><p>Answer it plainly, in a sentence or two.</p></details>`,
    )}</section>`,
    SECTION_CSS,
    `.ui-questions { max-width: 48rem; }
.ui-questions details { padding: 1.25rem 0; border-bottom: 1px solid color-mix(in srgb, currentColor 12%, transparent); }
.ui-questions summary { font-size: 1.15rem; font-weight: 600; cursor: pointer; }
.ui-questions p { margin: 0.75rem 0 0; line-height: 1.6; }`,
  ),
  section(
    "Call to action",
    `<section class="ui-section"><div class="ui-banner ui-center"><h2 class="ui-title">Ready when you are</h2><p class="ui-lead">One last reason to take the next step.</p><a class="ui-button" href="/">Get in touch</a></div></section>`,
    SECTION_CSS,
    BUTTON_CSS,
    `.ui-banner { padding: clamp(2.5rem, 6vw, 4.5rem) 1.5rem; border-radius: 1.5rem; background: var(--primary, #3f51d9); color: var(--on-primary, #fff); }
.ui-banner .ui-title, .ui-banner .ui-lead { color: inherit; opacity: 1; }
.ui-banner .ui-button { background: var(--on-primary, #fff); color: var(--primary, #3f51d9); }`,
  ),
  section(
    "Navigation",
    `<header class="ui-bar"><a class="ui-brand" href="/">{{ site.name }}</a><nav aria-label="Main">${LINKS}<a class="ui-button" href="/">Contact</a></nav></header>`,
    BAR_CSS,
    BUTTON_CSS,
  ),
  section("Footer", `<footer class="ui-bar"><span class="ui-brand">{{ site.name }}</span><nav aria-label="Footer">${LINKS}</nav></footer>`, BAR_CSS),
];
