// The agent panel. It starts turns and shows them; the turns themselves run on the server.

import { type LucideIcon, MessagesSquare, Sparkles, SquarePen } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";

import { ApiError, flush, post, useCan, useSession } from "../data";
import { Button, Empty, ErrorNotice, IconButton, LinkButton, Loaded, Loading, toastError } from "../kit";
import "./agent.css";
import { Composer, type Message, unsent } from "./Composer";
import { turnsOf, useConversation } from "./transcript";
import { Conversations } from "./Conversations";
import { useProviders } from "./models";
import { Tokens, Turn } from "./Turn";

interface ChatProps {
  heading?: ReactNode;
  showing: { documentId: string; nodeIds?: readonly string[]; breakpointId?: string; text?: string };
  subject: { icon: LucideIcon; label: string };
  ideas: string[];
}

export function Chat({ heading, showing, subject, ideas }: ChatProps) {
  const storageKey = `daybook.agent.conversation.${useSession().user.id}`;
  const [id, setId] = useState(() => localStorage.getItem(storageKey) || undefined);
  const [lastRun, setLastRun] = useState<string>();
  const [isListing, setListing] = useState(false);
  const providers = useProviders();
  const { data, error } = useConversation(id, lastRun) ?? {};
  function open(id?: string) {
    localStorage.setItem(storageKey, id ?? "");
    setId(id);
    setListing(false);
  }
  const isGone = error instanceof ApiError && error.code === "not_found";
  useEffect(() => void (isGone && open()), [isGone]);

  async function send(message: Message) {
    // The agent has to read what was typed a moment ago.
    await flush();
    const started = await post<{ conversationId: string; runId: string }>("/agent/turn", { body: { ...message, conversationId: id, showing } });
    open(started.conversationId);
    setLastRun(started.runId);
  }
  const stop = () => void post("/agent/stop", { body: { conversationId: id } }).catch(toastError);
  const turns = turnsOf(data?.parts ?? []);

  return (
    <div className="agent">
      <div className="agent-header">
        {heading}
        <span className="grow"><Tokens parts={data?.parts ?? []} /></span>
        <IconButton size="sm" icon={MessagesSquare} label="Conversations" aria-pressed={isListing} onClick={() => setListing(!isListing)} />
        <IconButton size="sm" icon={SquarePen} label="New conversation" onClick={() => open()} />
      </div>
      {isListing ? <Conversations onOpen={open} /> : (
        <Loaded query={providers}>
          {({ providers }) => (
            <>
              <Following anew={turns.at(-1)?.[0]}>
                {turns.map(([runId, parts], index) => <Turn key={runId} runId={runId} parts={parts} isRunning={!!data?.running && index === turns.length - 1} />)}
                {id && !data && !error && <Loading />}
                {!isGone && <ErrorNotice error={error} />}
                {providers.length === 0 ? <NoModel /> : !id && <Welcome ideas={ideas} />}
              </Following>
              {providers.length > 0 && <Composer key={id} providers={providers} subject={subject} proposed={!!data?.propose} onSend={send} onStop={data?.running ? stop : undefined} />}
            </>
          )}
        </Loaded>
      )}
    </div>
  );
}

/** Stays at its end as it grows, unless the user has scrolled up since `anew` last changed. */
function Following({ anew, children }: { anew: unknown; children: ReactNode }) {
  const [element, follows] = [useRef<HTMLDivElement>(null), useRef(true)];
  useLayoutEffect(() => void (follows.current = true), [anew]);
  useLayoutEffect(() => void (follows.current && element.current?.scrollTo(0, element.current.scrollHeight)));
  return (
    <div ref={element} className="agent-scroll" role="log" aria-label="Conversation" tabIndex={0} onScroll={({ currentTarget: it }) => (follows.current = it.scrollHeight - it.scrollTop - it.clientHeight < 24)}>
      {children}
    </div>
  );
}

function Welcome({ ideas }: { ideas: string[] }) {
  const canEdit = useCan()("ai.tools.write");
  return (
    <div className="agent-welcome">
      <Empty icon={Sparkles} tone="agent" title="What shall we do?">
        {canEdit ? "The agent sees what you have open and works with your rights. You can undo each turn." : "The agent sees what you have open. With your role it can read, but not edit."}
      </Empty>
      {canEdit && ideas.map((idea) => <Button key={idea} onClick={() => unsent.set(idea)}>{idea}</Button>)}
    </div>
  );
}

function NoModel() {
  const manages = useCan()("ai.providers.manage");
  return (
    <Empty icon={Sparkles} tone="agent" title="No model is set up" action={manages && <LinkButton href="/providers/new">Add a model</LinkButton>}>
      {manages ? "Use Anthropic, OpenAI, OpenRouter, Ollama or a server of your own." : "An admin can add one under AI → Providers."}
    </Empty>
  );
}
