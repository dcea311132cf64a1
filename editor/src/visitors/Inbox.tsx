// Forms: what visitors have sent, newest first. Opening a submission marks it as read.

import "./visitors.css";

import { CheckCheck, Inbox as InboxIcon, Mail, MailOpen, Reply } from "lucide-react";
import { useState } from "react";
import { useLocation, useParams } from "wouter";

import { Screen } from "../app";
import { labelOf, useCollections } from "../content/collections";
import { ExportMenu } from "../content/list/ExportMenu";
import { command, type ToolOutput, touchesKind, useCan, useQuery } from "../data";
import { Pager } from "../history";
import { Button, Empty, exactTime, LinkButton, Loaded, mailLink, MenuItem, Segmented, Select, Time, toastError } from "../kit";
import { Answers, textOf } from "./Answers";
import { Notices } from "./Notices";
import { RecordMenu } from "./Removal";

type Listing = ToolOutput<"form_inbox">;
type Submission = Listing["submissions"][number];

const OPTIONS = { on: touchesKind("entry", "collection", "page", "template", "component"), keepPrevious: true };
const VIEWS = [{ value: "all", label: "All" }, { value: "unread", label: "Unread" }] as const;

function markRead(submissions: Submission[], read: boolean) {
  const calls = submissions.map(({ id }) => ({ tool: "content_set_document_fields", arguments: { documentId: id, fields: { read } } }));
  command("batch", { calls }).catch(toastError);
}

const senderOf = ({ fields }: Submission) => textOf(fields.name ?? fields.email ?? Object.values(fields)[0]) || "Nothing was filled in";

/** The longest answer says most about it, and an address least. */
function gistOf(submission: Submission): string {
  const answers = Object.values(submission.fields).map(textOf).filter((text) => text !== senderOf(submission));
  const weight = (text: string) => (text === submission.fields.email ? 0 : text.length);
  return answers.sort((a, b) => weight(b) - weight(a))[0] ?? "";
}

export default function Inbox() {
  const { collection } = useParams();
  const [, navigate] = useLocation();
  const can = useCan();
  const [view, setView] = useState<"all" | "unread">("all");
  const [cursor, setCursor] = useState<string>();
  // Kept here, since it leaves the unread ones as it is opened.
  const [opened, setOpened] = useState<Submission>();
  const query = useQuery("form_inbox", { collection, unread: view === "unread" || undefined, cursor }, OPTIONS);
  const { forms = [], submissions = [], collection: shown } = query.data ?? {};
  const form = forms.find((form) => form.collection === shown);
  const current = submissions.find(({ id }) => id === opened?.id) ?? (view === "unread" ? opened : undefined);
  const unread = submissions.filter(({ read }) => !read);

  /** The address holds the form, so that reading its last unread submission does not bring up another. */
  function show(slug: string, submission?: Submission) {
    if (slug !== shown) setCursor(undefined);
    setOpened(submission);
    navigate(`/forms/${slug}`, { replace: true });
    if (submission && !submission.read && can("records.manage")) markRead([submission], true);
  }

  const actions = form && form.total > 0 && (
    <>
      {can("records.manage") && <Button icon={CheckCheck} disabled={unread.length === 0} onClick={() => { show(form.collection); markRead(unread, true); }}>Mark these as read</Button>}
      <ExportMenu listing={{ collection: form.collection, sort: "-createdAt" }} />
    </>
  );
  return (
    <Screen title="Forms" width="full" actions={<>{actions}<Notices /></>}>
      <Loaded query={query}>
        {({ next }) =>
          !form ? (
            <Empty icon={InboxIcon} tone="accent" title="No forms yet" action={<LinkButton href="/pages">Open a page</LinkButton>}>
              Insert a form into a page and publish it. What visitors send shows here.
            </Empty>
          ) : (
            <div className="bench">
              <nav className="bench-list" aria-label="Submissions">
                <div className="inbox-filters">
                  <Select size="sm" aria-label="Form" value={form.collection} onChange={({ target }) => show(target.value)}>
                    {forms.map(({ collection, label, unread }) => <option key={collection} value={collection}>{labelOf({ name: label })}{unread > 0 && ` (${unread})`}</option>)}
                  </Select>
                  <Segmented size="sm" label="Show" options={VIEWS} value={view} onChange={(chosen) => { setView(chosen); setCursor(undefined); }} />
                </div>
                <div className="bench-scroll">
                  <ul className="picks">
                    {submissions.map((submission) => <Row key={submission.id} submission={submission} isCurrent={submission.id === current?.id} onOpen={() => show(form.collection, submission)} />)}
                  </ul>
                  <Pager cursor={cursor} next={next} onChange={setCursor} />
                </div>
              </nav>
              <div className="bench-stage">
                {current ? <Opened submission={current} collection={form.collection} onClose={() => setOpened(undefined)} /> : <NoneOpen form={form} />}
              </div>
            </div>
          )
        }
      </Loaded>
    </Screen>
  );
}

function Row({ submission, isCurrent, onOpen }: { submission: Submission; isCurrent: boolean; onOpen: () => void }) {
  return (
    <li>
      <button type="button" className="pick submission" data-unread={!submission.read || undefined} aria-current={isCurrent || undefined} onClick={onOpen}>
        {submission.read ? <i /> : <i role="img" aria-label="Unread" />}
        <span className="grow">
          <span className="row"><b className="grow truncate" dir="auto">{senderOf(submission)}</b><small><Time at={submission.sentAt} /></small></span>
          <small className="truncate" dir="auto">{gistOf(submission).slice(0, 200)}</small>
        </span>
      </button>
    </li>
  );
}

function NoneOpen({ form: { total, unread, liveIn } }: { form: Listing["forms"][number] }) {
  const title = total === 0 ? "Nothing has been sent yet" : unread === 0 ? "Nothing is unread" : `${unread.toLocaleString()} unread`;
  return (
    <Empty icon={MailOpen} tone={unread === 0 ? "success" : "accent"} title={title}>
      {liveIn.length > 0 ? `This form is live in ${new Intl.ListFormat("en").format(liveIn)}.` : "This form is not on the live site."}
    </Empty>
  );
}

function Opened({ submission, collection, onClose }: { submission: Submission; collection: string; onClose: () => void }) {
  const definitions = useCollections().data?.find(({ slug }) => slug === collection)?.fields;
  const reply = mailLink(submission.fields.email);
  return (
    <>
      <div className="stage-header">
        <div className="grow">
          <h2 dir="auto">{senderOf(submission)}</h2>
          <p>Sent by a visitor, {exactTime(submission.sentAt)}</p>
        </div>
        {reply && <LinkButton external icon={Reply} href={reply}>Reply</LinkButton>}
        <RecordMenu key={submission.id} id={submission.id} what="submission" onRemoved={onClose}>
          <MenuItem icon={Mail} onSelect={() => { markRead([submission], false); onClose(); }}>Mark as unread</MenuItem>
        </RecordMenu>
      </div>
      <section className="submission-body" aria-label="Answers" tabIndex={0}>
        <Answers fields={submission.fields} definitions={definitions} />
      </section>
    </>
  );
}
