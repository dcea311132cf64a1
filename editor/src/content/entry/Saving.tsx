// Whether the entry is saved, and if the server refused something: what, why, and what to do about it.

import { CircleAlert } from "lucide-react";
import { useEffect } from "react";

import { SaveStatus } from "../../app";
import { flush } from "../../data";
import { Button, CopyButton, Popover, toast, toastError } from "../../kit";
import { labelOf } from "../collections";
import { useDraft } from "./draft";

export function Saving() {
  const { shown, edits } = useDraft();
  useEffect(() => {
    function save(event: KeyboardEvent) {
      if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      flush().then(() => toast("Daybook saves as you type"), toastError);
    }
    addEventListener("keydown", save);
    return () => removeEventListener("keydown", save);
  }, []);

  const refused = [...shown].filter(([, { error, isPinned }]) => error && !isPinned);
  if (refused.length === 0) return <SaveStatus isHolding={[...shown.values()].some(({ savedAt }) => savedAt === undefined)} />;
  return (
    <Popover label="Changes that are not saved" trigger={<Button className="not-saved" variant="ghost" size="sm" icon={CircleAlert}>Not saved</Button>}>
      <ul className="stack refused">
        {refused.map(([path, { value, error }]) => (
          <li key={path} className="field">
            <strong>{labelOf({ name: path.split(".").at(-1) ?? path })}</strong>
            <p className="soft">{error}</p>
            <div className="row">
              <Button size="sm" onClick={() => edits.retry(path)}>Try again</Button>
              <Button size="sm" onClick={() => edits.discard(path)}>Discard my change</Button>
              {typeof value === "string" && <CopyButton text={value} label="Copy what you typed" />}
            </div>
          </li>
        ))}
      </ul>
    </Popover>
  );
}
