// Home: what is unpublished, what is scheduled, what waits for review, and what has just happened.

import "./home.css";

import { ArrowRight, ArrowUpRight, CalendarClock, CircleCheck, FilePen, GitPullRequestArrow, Globe, History, type LucideIcon, PanelLeft, Plug, UserPlus } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";

import { Screen, StatusChip, useCommands } from "../app";
import { type DocumentRow, KINDS, screenOf, titleOf } from "../app/documents";
import { type Capability, touchesKind, useCan, useQuery, useSession } from "../data";
import { Avatar, Button, Card, Chip, Empty, exactTime, Glyph, LinkButton, Loaded, Loading, plural, Time, type Tone, withCode } from "../kit";
import { PageCard } from "../pages/PageCard";
import { openPublish } from "../publish/open";

const TODAY = new Intl.DateTimeFormat("en", { weekday: "long", day: "numeric", month: "long" });

const SHORTCUTS: { href: string; needs: Capability; icon: LucideIcon; tone: Tone; title: string; hint: string }[] = [
  { href: "/pages", needs: "site.content.edit", icon: FilePen, tone: "accent", title: "Edit the site", hint: "Open a page on the canvas" },
  { href: "/connectors/new", needs: "ai.providers.manage", icon: Plug, tone: "agent", title: "Connect an agent", hint: "Claude, Cursor, Codex and more" },
  { href: "/people/invite", needs: "users.manage", icon: UserPlus, tone: "success", title: "Invite someone", hint: "A designer, a writer or a client" },
];

function greeting(): string {
  const hour = new Date().getHours();
  if (hour < 12) return "Good morning";
  return hour < 18 ? "Good afternoon" : "Good evening";
}

export default function Home() {
  const { user, site } = useSession();
  const can = useCan();
  const overview = useQuery("admin_overview", {});
  const pages = useQuery("admin_list_pages", can("site.read") ? {} : null, { on: touchesKind("page") });
  const canPublish = can("pages.publish") && overview.data?.unpublished.documents.some(({ kind }) => kind !== "entry");
  useCommands([canPublish && { label: "Publish the site", icon: Globe, run: () => openPublish() }]);

  // The pictures are at the top, and would push aside whatever the user was about to click.
  if (can("site.read") && !pages.data && !pages.error) return <Loading />;
  return (
    <Screen
      title="Home"
      heading={`${greeting()}, ${user.name.split(" ")[0]}`}
      description={TODAY.format()}
      actions={
        <>
          <LinkButton external href={site.url} icon={ArrowUpRight}>View site</LinkButton>
          {canPublish && <Button variant="primary" icon={Globe} onClick={() => openPublish()}>Publish</Button>}
        </>
      }
    >
      {pages.data && <RecentPages pages={pages.data.documents} />}
      <ul className="home-shortcuts">
        {SHORTCUTS.filter(({ needs }) => can(needs)).map(({ href, icon, tone, title, hint }) => (
          <li key={href} className="card">
            <Glyph icon={icon} tone={tone} />
            <div className="grow">
              <Link href={href} className="row-link">{title}</Link>
              <p className="faint small truncate">{hint}</p>
            </div>
            <ArrowRight className="faint" aria-hidden />
          </li>
        ))}
      </ul>
      {can("site.read", "content.read") ? (
        <div className="home-columns">
          <div className="stack">
            <WaitingForReview />
            <Card title={<Counted label="Unpublished" count={overview.data?.unpublished.total} />}>
              <Loaded query={overview}>
                {({ unpublished }) => (
                  <Documents {...unpublished} note={(row) => (row.missedSchedule ? <Chip tone="danger">Missed its time</Chip> : <StatusChip status={row.status} />)}>
                    <p className="card-body row faint"><CircleCheck className="home-done" aria-hidden />Everything is live.</p>
                  </Documents>
                )}
              </Loaded>
            </Card>
            <Card title={<Counted label="Scheduled" count={overview.data?.scheduled.total} />}>
              <Loaded query={overview}>
                {({ scheduled }) => (
                  <Documents {...scheduled} note={({ scheduledAt }) => scheduledAt && <Chip tone="accent"><CalendarClock aria-hidden />{exactTime(scheduledAt)}</Chip>}>
                    <p className="card-body faint">Nothing is scheduled.</p>
                  </Documents>
                )}
              </Loaded>
            </Card>
          </div>
          <Activity />
        </div>
      ) : (
        <Empty icon={PanelLeft} title="Your work is in the menu">It lists everything that your role may open.</Empty>
      )}
    </Screen>
  );
}

function RecentPages({ pages }: { pages: DocumentRow[] }) {
  const recent = pages
    .filter(({ kind, status }) => kind === "page" && status !== "deleted")
    .sort((a, b) => Date.parse(b.changedAt) - Date.parse(a.changedAt) || Number(b.path === "/") - Number(a.path === "/"));
  if (recent.length === 0) return null;
  return <ul className="page-cards home-pages" aria-label="Recently edited pages">{recent.slice(0, 3).map((page) => <PageCard key={page.id} page={page} />)}</ul>;
}

function Counted({ label, count }: { label: string; count?: number }) {
  return <>{label} {!!count && <Chip>{count.toLocaleString()}</Chip>}</>;
}

interface DocumentsProps {
  documents: DocumentRow[];
  total: number;
  note: (row: DocumentRow) => ReactNode;
  /** Shown when there are none. */
  children: ReactNode;
}

function Documents({ documents, total, note, children }: DocumentsProps) {
  if (total === 0) return children;
  return (
    <ul className="list">
      {documents.map((row) => {
        const href = screenOf(row);
        return (
          <li key={row.id}>
            <Glyph icon={KINDS[row.kind].icon} />
            <div className="grow">
              <p className="truncate">{href ? <Link href={href} className="row-link">{titleOf(row)}</Link> : <strong>{titleOf(row)}</strong>}</p>
              <p className="faint small truncate">{KINDS[row.kind].label} · {row.changedBy}, <Time at={row.changedAt} /></p>
            </div>
            {note(row)}
          </li>
        );
      })}
      {total > documents.length && <li className="faint">And {(total - documents.length).toLocaleString()} more</li>}
    </ul>
  );
}

function WaitingForReview() {
  const waiting = useQuery("proposal_list", { status: "submitted" }, { everyMs: 15_000 });
  // An agent may never submit, and its work would go unnoticed.
  const unfinished = useQuery("proposal_list", { status: "open" }, { everyMs: 15_000 }).data?.proposals.length ?? 0;
  return (
    <Card title={<Counted label="Waiting for review" count={waiting.data?.proposals.length} />}>
      <Loaded query={waiting}>
        {({ proposals }) =>
          proposals.length === 0 ? (
            <p className="card-body faint">No proposal is waiting. {unfinished > 0 && <Link href="/review">See {plural(unfinished, "proposal")} still being written.</Link>}</p>
          ) : (
            <ul className="list">
              {proposals.map(({ id, proposer, note, documents, updatedAt, conflicts }) => (
                <li key={id}>
                  <Glyph icon={GitPullRequestArrow} tone="agent" />
                  <div className="grow">
                    <p className="truncate"><Link href={`/review/${id}`} className="row-link">{note || documents.map(titleOf).join(", ")}</Link></p>
                    <p className="faint small truncate">{proposer.name}, <Time at={updatedAt} /></p>
                  </div>
                  {conflicts.length > 0 && <Chip tone="warning">Conflicts</Chip>}
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}

function Activity() {
  const history = useQuery("history_list", { limit: 9 });
  return (
    <Card title="Recent activity">
      <Loaded query={history}>
        {({ events }) =>
          events.length === 0 ? (
            <Empty icon={History} title="Nothing yet">What people and agents change shows here as it happens.</Empty>
          ) : (
            <ol className="home-activity">
              {events.map(({ seq, actor, summary, at }) => (
                <li key={seq}>
                  <Avatar name={actor.name} agent={actor.kind === "connector"} />
                  <div className="grow">
                    <p>{withCode(summary)}</p>
                    <p className="faint small truncate">{actor.name} · <Time at={at} /></p>
                  </div>
                </li>
              ))}
            </ol>
          )
        }
      </Loaded>
    </Card>
  );
}
