// What review and the audit share with history: two sides of a change, a slider through time, and taking back.

import "./history.css";

export { Compared, useComparison } from "./compare/Compared";
export { ActorSelect, FilterChip, FilterSelect, Pager, PAGE_EVENTS } from "./filters";
export { TakeBackButton, useCanEdit } from "./offers";
export { Scrubber } from "./Scrubber";
export { reversals, TakeBack } from "./TakeBack";
export { Step } from "./Step";
export { forPeople, useTitleOf } from "./wording";
