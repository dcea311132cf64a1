// The agent beside an entry's text.

import { PenLine, TextSelect } from "lucide-react";
import { useEffect, useState } from "react";

import { Chat } from "./Chat";

const IDEAS = ["Fix spelling and grammar", "Write an excerpt", "Suggest a better title"];

export default function EntryPanel({ documentId }: { documentId: string }) {
  const text = useSelectedWords();
  const subject = text ? { icon: TextSelect, label: `“${text.slice(0, 100)}”` } : { icon: PenLine, label: "This entry" };
  return <Chat showing={{ documentId, text }} subject={subject} ideas={IDEAS} />;
}

/** The entry's last selection, which the browser drops when the focus moves to the message. */
function useSelectedWords() {
  const inEntry = () => (getSelection()?.anchorNode?.parentElement?.closest(".entry-sheet") ? String(getSelection()).trim() : undefined);
  const [words, setWords] = useState(inEntry);
  useEffect(() => {
    const follow = () => setWords((last) => inEntry() ?? last);
    document.addEventListener("selectionchange", follow);
    return () => document.removeEventListener("selectionchange", follow);
  }, []);
  return words || undefined;
}
