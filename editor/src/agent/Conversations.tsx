// The user's earlier conversations.

import { MessagesSquare, Trash2 } from "lucide-react";
import { useState } from "react";

import { noFrame, post, useQuery } from "../data";
import { Empty, FormDialog, IconButton, Loaded, Time } from "../kit";

const REFRESH = { on: noFrame, everyMs: 3_000 };

export function Conversations({ onOpen }: { onOpen: (id: string) => void }) {
  const query = useQuery("conversation_list", {}, REFRESH);
  const [doomed, setDoomed] = useState<{ id: string; title: string }>();
  return (
    <div className="agent-scroll">
      <Loaded query={query}>
        {({ conversations }) => conversations.length === 0 ? <Empty icon={MessagesSquare} title="No conversations yet">Only you can see yours.</Empty> : (
          <ul className="agent-conversations" aria-label="Conversations">
            {conversations.map(({ id, title, updatedAt, running }) => (
              <li key={id} className="row">
                <button type="button" className="grow" onClick={() => onOpen(id)}>
                  <span className="truncate">{title}</span>
                  <span className="faint small">{running ? "Working…" : <Time at={updatedAt} />}</span>
                </button>
                <IconButton size="sm" icon={Trash2} label="Delete" aria-label={`Delete “${title}”`} onClick={() => setDoomed({ id, title })} />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      {doomed && (
        <FormDialog
          danger
          title={`Delete “${doomed.title}”?`}
          description="What was said is gone for good. The agent's edits stay, and can still be reverted in History."
          submitLabel="Delete"
          action={() => post("/agent/delete", { body: { conversationId: doomed.id } }).then(query.refresh)}
          onClose={() => setDoomed(undefined)}
        />
      )}
    </div>
  );
}
