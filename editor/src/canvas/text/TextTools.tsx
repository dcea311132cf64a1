// The floating bar's buttons while typing.

import { Bold, Check, Italic, Link } from "lucide-react";

import { Button, IconButton } from "../../kit";
import { useStore } from "../../kit/store";
import { useEditor } from "../model/editor";
import { hasMark, linkAtCaret, type Mark, toggleMark } from "./formatting";
import type { Typing } from "./typing";

export function TextTools({ typing }: { typing: Typing }) {
  const editor = useEditor();
  useStore(typing.caretMoves);
  const { element } = typing;
  const marking = (mark: Mark) => ({
    "aria-pressed": hasMark(element, mark),
    onClick: () => {
      typing.focus();
      toggleMark(element, mark);
    },
  });
  return (
    <div className="floating-tools" onMouseDown={(event) => event.preventDefault()}>
      <IconButton size="sm" side="top" icon={Bold} label="Bold" shortcut="Mod+B" {...marking("bold")} />
      <IconButton size="sm" side="top" icon={Italic} label="Italic" shortcut="Mod+I" {...marking("italic")} />
      <IconButton size="sm" side="top" icon={Link} label="Link" shortcut="Mod+K" aria-pressed={!!linkAtCaret(element)} onClick={() => editor.form.set("link")} />
      <Button size="sm" variant="ghost" icon={Check} onClick={() => typing.end()}>Done</Button>
    </div>
  );
}
