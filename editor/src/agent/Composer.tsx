// The box in which a message is written, with the choice of model and of proposing.

import { ArrowUp, type LucideIcon, Square } from "lucide-react";
import { type KeyboardEvent, useState } from "react";

import { useCan } from "../data";
import { Checkbox, ErrorNotice, IconButton, Select, useSubmit } from "../kit";
import { createStore, useStore } from "../kit/store";
import type { Provider } from "./models";

const MODEL_KEY = "daybook.agent.model";

/** It outlasts the panel, which closes whenever another one opens. */
export const unsent = createStore("");

export interface Message {
  text: string;
  providerId?: string;
  propose: boolean;
}

interface ComposerProps {
  providers: Provider[];
  /** What the agent is told is open or selected. */
  subject: { icon: LucideIcon; label: string };
  proposed: boolean;
  onSend: (message: Message) => Promise<void>;
  /** Set while a turn runs. */
  onStop?: () => void;
}

export function Composer({ providers, subject, proposed, onSend, onStop }: ComposerProps) {
  const text = useStore(unsent);
  const canEdit = useCan()("ai.tools.write");
  const [chosen, setChosen] = useState(() => localStorage.getItem(MODEL_KEY));
  const [toggled, setToggled] = useState<boolean>();
  const [provider, propose] = [providers.find(({ id }) => id === chosen) ?? providers[0], toggled ?? proposed];
  const { onSubmit, busy, error } = useSubmit(async () => {
    if (onStop || !text.trim()) return;
    await onSend({ text, providerId: provider?.id, propose });
    if (unsent.get().startsWith(text)) unsent.set(unsent.get().slice(text.length));
  });
  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  }
  function choose(id: string) {
    setChosen(id);
    localStorage.setItem(MODEL_KEY, id);
  }

  return (
    <form className="agent-composer" onSubmit={onSubmit}>
      <ErrorNotice error={error} />
      <div className="agent-box">
        <span className="agent-subject"><subject.icon aria-hidden /><span className="truncate">{subject.label}</span></span>
        <textarea autoFocus aria-label="Message" placeholder={canEdit ? "Ask, or describe a change" : "Ask about this site"} rows={2} value={text} onChange={({ target }) => unsent.set(target.value)} onKeyDown={onKeyDown} />
        <div className="row">
          {providers.length > 1 ? (
            <Select className="grow" size="sm" aria-label="Model" value={provider?.id} onChange={({ target }) => choose(target.value)}>
              {providers.map(({ id, model }) => <option key={id} value={id}>{model}</option>)}
            </Select>
          ) : <span className="grow truncate faint small">{provider?.model}</span>}
          {canEdit && <Checkbox label="Propose" title="Its edits wait for review instead of changing the draft" checked={propose} onChange={({ target }) => setToggled(target.checked)} />}
          {onStop
            ? <IconButton key="stop" variant="secondary" size="sm" icon={Square} label="Stop" onClick={onStop} />
            : <IconButton key="send" type="submit" variant="primary" size="sm" icon={ArrowUp} label="Send" shortcut="Enter" busy={busy} disabled={!text.trim()} />}
        </div>
      </div>
    </form>
  );
}
