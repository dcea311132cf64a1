// What the frame offers to screens.

export { type PaletteCommand, openPalette, useCommands } from "./commands";
export { Logo } from "./Logo";
export { SaveStatus } from "./SaveStatus";
export { Screen, useTitle } from "./Screen";
export { StatusChip } from "./StatusChip";
