// The agent beside the canvas.

import { FileText } from "lucide-react";

import { iconOf, nameOf, useDraft, useEditor, useSelected } from "../canvas";
import { plural } from "../kit";
import { useStore } from "../kit/store";
import { Chat } from "./Chat";

const IDEAS = ["Tighten the wording on this page", "Check how this looks on a phone", "Add a section of common questions"];

export default function CanvasPanel() {
  const [selected, { id }] = [useSelected(), useDraft()];
  const breakpoint = useStore(useEditor().breakpoint);
  const [first] = selected;
  const subject = first ? { icon: iconOf(first), label: selected.length > 1 ? plural(selected.length, "element") : nameOf(first) } : { icon: FileText, label: "This page" };
  return <Chat heading={<h2>Agent</h2>} showing={{ documentId: id, nodeIds: selected.map(({ id }) => id), breakpointId: breakpoint.id }} subject={subject} ideas={IDEAS} />;
}
