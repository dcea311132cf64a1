// The way back from a change that has just been made.

import { toastError } from "../kit/toast";
import { command } from "./query";

/** A toast's action, which reverts these events. */
export function undoOf(...seqs: number[]) {
  return { label: "Undo", run: () => void command("history_revert", { seqs }).catch(toastError) };
}
