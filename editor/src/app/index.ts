// What the frame offers to screens.

export { useCommands } from "./commands";
export { SaveStatus } from "./SaveStatus";
export { Screen, useTitle } from "./Screen";
export { StatusChip } from "./StatusChip";
