// The keys that mean something else than a letter while typing in the canvas.

import { perform } from "../model/actions";
import type { Editor } from "../model/editor";
import { shortcutOf } from "../shortcuts";
import { toggleMark } from "./formatting";
import type { Typing } from "./typing";

const HAS_LINES = "p, li, dd, td, div, blockquote, address, pre, pre *";

export function typingKeys(editor: Editor, typing: Typing, event: KeyboardEvent) {
  if (event.isComposing) return;
  const { element } = typing;
  const breakLine = () => element.ownerDocument.execCommand("insertLineBreak");
  const keys: Record<string, (() => unknown) | false> = {
    Escape: () => typing.end(),
    Tab: () => typing.end(),
    "Shift+Tab": () => typing.end(),
    "Mod+Enter": () => typing.end(),
    Enter: element.matches(HAS_LINES) ? breakLine : () => typing.end(),
    "Shift+Enter": breakLine,
    // These would take a space as a click.
    " ": !!element.closest("button, summary") && (() => element.ownerDocument.execCommand("insertText", false, " ")),
    "Mod+B": () => toggleMark(element, "bold"),
    "Mod+I": () => toggleMark(element, "italic"),
    "Mod+K": () => editor.form.set("link"),
    "Mod+S": () => typing.save(),
    "Mod+Z": () => perform(editor, "undo"),
    "Mod+Shift+Z": () => perform(editor, "redo"),
    "Mod+Y": () => perform(editor, "redo"),
  };
  const handle = keys[shortcutOf(event)];
  if (!handle) return;
  event.preventDefault();
  handle();
}
