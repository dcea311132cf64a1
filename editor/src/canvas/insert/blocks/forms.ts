// Forms, their fields, and reviews. A form needs no set-up: its first post creates its collection.

import { ChevronsUpDown, CircleDot, Mail, MessageSquarePlus, MessagesSquare, Newspaper, SquareCheck, Star, Text, TextCursorInput } from "lucide-react";

import type { Block } from "../catalogue";
import { BUTTON_CSS, SECTION_CSS } from "../markup";

const FORM_CSS = `.ui-form { display: grid; gap: 1.1rem; max-width: 34rem; text-align: start; }
.ui-form .ui-button { justify-self: start; font: inherit; font-weight: 600; cursor: pointer; }
.ui-form .form-error, .ui-form .form-thanks { margin: 0; font-weight: 400; }`;

const FIELD_CSS = `.ui-field { display: grid; gap: 0.35rem; min-width: 0; margin: 0; padding: 0; border: 0; font-weight: 600; }
.ui-field legend { margin-bottom: 0.35rem; padding: 0; }
.ui-field > :is(input, textarea, select) { box-sizing: border-box; width: 100%; padding: 0.65em 0.8em; border: 1px solid color-mix(in srgb, currentColor 35%, transparent); border-radius: 0.6em; background: none; color: inherit; font: inherit; font-weight: 400; resize: vertical; }
.ui-field > [aria-invalid] { border-color: #e5383b; }
.ui-choice { display: flex; align-items: baseline; gap: 0.5rem; font-weight: 400; }
.ui-choice input { accent-color: var(--primary, #3f51d9); }`;

const STARS_CSS = `.ui-stars { color: #d98a00; letter-spacing: 0.08em; }`;

const PICKER_CSS = `.ui-star-picker { display: flex; flex-wrap: wrap; }
.ui-star-picker label { position: relative; padding-inline: 0.05em; color: color-mix(in srgb, currentColor 30%, transparent); font-size: 1.9rem; line-height: 1.2; cursor: pointer; }
.ui-star-picker label:has(:checked, ~ label :checked) { color: #d98a00; }
.ui-star-picker label:has(:focus-visible) { outline: 2px solid var(--primary, #3f51d9); border-radius: 0.2em; }
.ui-star-picker input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; cursor: pointer; }
.ui-star-picker .form-error { flex-basis: 100%; }`;

const REVIEW_CSS = `.ui-review { max-width: 40rem; padding-block: 1.25rem; border-top: 1px solid color-mix(in srgb, currentColor 12%, transparent); }
.ui-review p { margin: 0.35rem 0; line-height: 1.6; white-space: pre-line; overflow-wrap: anywhere; }
.ui-review time { opacity: 0.7; }
.ui-review-reply { padding-left: 1rem; border-left: 2px solid var(--primary, #3f51d9); }`;

const field = (label: string, control: string) => `<label class="ui-field">${label} ${control}</label>`;
const choice = (label: string, attributes: string) => `<label class="ui-choice"><input ${attributes}> ${label}</label>`;
const form = (collection: string, thanks: string, fields: string[], submit: string) =>
  `<form class="ui-form" data-collection="${collection}" data-thanks="${thanks}">${fields.join("")}<button class="ui-button">${submit}</button></form>`;
const stars = (rating: string, count: string) =>
  `<span class="ui-stars" role="img" aria-label="{{ ${rating} }} out of 5">{{ '★' * ${count} }}{{ '☆' * (5 - ${count}) }}</span>`;

const NAME = field("Name", `<input name="name" autocomplete="name" maxlength="100" required>`);
const EMAIL = field("Email", `<input name="email" type="email" autocomplete="email" required>`);
const MESSAGE = field("Message", `<textarea name="message" rows="5" maxlength="5000" required></textarea>`);
const CONTACT = form("messages", "Thank you. We will write back soon.", [NAME, EMAIL, MESSAGE], "Send message");
const PICKER = [1, 2, 3, 4, 5].map((count) => `<label><input type="radio" name="rating" value="${count}" aria-label="${count} out of 5" required>★</label>`);
const WHOLE_FORM = [FORM_CSS, FIELD_CSS, BUTTON_CSS];

const part = (name: string, icon: Block["icon"], html: string): Block => ({ group: "Forms", name, icon, html, css: [FIELD_CSS] });

export default [
  {
    group: "Sections",
    name: "Contact",
    html: `<section class="ui-section"><h2 class="ui-title">Get in touch</h2><p class="ui-lead">Say how soon people will hear back.</p>${CONTACT}</section>`,
    css: [SECTION_CSS, ...WHOLE_FORM],
  },
  { group: "Forms", name: "Contact form", icon: Mail, html: CONTACT, css: WHOLE_FORM },
  { group: "Forms", name: "Sign-up form", icon: Newspaper, html: form("subscribers", "Thank you for signing up.", [EMAIL], "Sign up"), css: WHOLE_FORM },
  part("Short answer", TextCursorInput, field("Subject", `<input name="subject">`)),
  part("Long answer", Text, field("Anything else?", `<textarea name="details" rows="4"></textarea>`)),
  part("Drop-down", ChevronsUpDown, field("Topic", `<select name="topic"><option value="">Choose one</option><option>A question</option><option>An order</option></select>`)),
  part("Choices", CircleDot, `<fieldset class="ui-field"><legend>Reply by</legend>${["Email", "Phone"].map((way) => choice(way, `type="radio" name="replyBy" value="${way}"`)).join("")}</fieldset>`),
  part("Checkbox", SquareCheck, choice("Send me news now and then", `type="checkbox" name="news"`)),
  {
    group: "Reviews",
    name: "Rating",
    needsEntry: true,
    icon: Star,
    html: `<p><template if="entry.ratingCount">${stars("entry.ratingAverage", "(entry.ratingAverage | round | int)")} {{ entry.ratingAverage }} ({{ entry.ratingCount }})</template><template else>No reviews yet</template></p>`,
    css: [STARS_CSS],
  },
  {
    group: "Reviews",
    name: "Review list",
    needsEntry: true,
    icon: MessagesSquare,
    html:
      `<section><h2>Reviews</h2><template each="entry.reviews" as="review" limit="50"><article class="ui-review">` +
      `<p>${stars("review.rating", "review.rating")} <strong>{{ review.name }}</strong> <time datetime="{{ review.date }}">{{ review.date | date }}</time></p><p>{{ review.body }}</p>` +
      `<template if="review.reply"><p class="ui-review-reply"><strong>{{ site.name }}:</strong> {{ review.reply }}</p></template>` +
      `</article></template><template else><p>No reviews yet.</p></template></section>`,
    css: [REVIEW_CSS, STARS_CSS],
  },
  {
    group: "Reviews",
    name: "Review form",
    icon: MessageSquarePlus,
    html: form(
      "reviews",
      "Thank you. Your review will show once it is approved.",
      [
        `<fieldset class="ui-field"><legend>Your rating</legend><div class="ui-star-picker">${PICKER.join("")}</div></fieldset>`,
        NAME,
        field("Email (never shown)", `<input name="email" type="email" autocomplete="email">`),
        field("Review", `<textarea name="body" rows="4" maxlength="5000"></textarea>`),
      ],
      "Send review",
    ),
    css: [...WHOLE_FORM, PICKER_CSS],
  },
] satisfies Block[];
