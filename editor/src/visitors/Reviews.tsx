// Reviews: each waits here until someone approves it.

import "./visitors.css";

import { Check, MessageSquareReply, Star, Undo2, X } from "lucide-react";
import { useState } from "react";
import { useParams } from "wouter";

import { Screen } from "../app";
import { command, type ToolOutput, touchesKind, useCan, useQuery } from "../data";
import { Pager } from "../history";
import { Avatar, Button, Card, Empty, Field, FormDialog, LinkTabs, Loaded, mailLink, MenuItem, Textarea, Time, toast, toastError } from "../kit";
import { Answers, textOf } from "./Answers";
import { Notices } from "./Notices";
import { RecordMenu } from "./Removal";

type Review = ToolOutput<"review_list">["reviews"][number];
type Status = Review["status"];

const OPTIONS = { on: touchesKind("entry", "collection") };
const VIEWS = {
  pending: { label: "Waiting", done: "Held back", empty: "Nothing is waiting", help: "Insert a review form into the template of your products or posts. What visitors write waits here." },
  approved: { label: "Approved", done: "Approved, and now live", empty: "None approved yet", help: "Approved reviews show on the site and count towards its ratings." },
  rejected: { label: "Rejected", done: "Rejected", empty: "None rejected", help: "Rejected reviews are kept here, out of the public's sight." },
} as const;
const STATUSES = Object.keys(VIEWS) as Status[];

function moderate({ id, status: former }: Review, status: Status) {
  const set = (status: Status) => command("review_moderate", { reviewIds: [id], status });
  set(status).then(() => toast(VIEWS[status].done, { action: { label: "Undo", run: () => void set(former).catch(toastError) } }), toastError);
}

export default function Reviews() {
  const { view } = useParams();
  const status = STATUSES.find((known) => known === view) ?? "pending";
  const waiting = useQuery("review_list", { status: "pending" }, OPTIONS).data?.pending;
  const tabs = STATUSES.map((tab) => ({ href: `/reviews/${tab}`, label: tab === "pending" && waiting ? `Waiting (${waiting})` : VIEWS[tab].label }));
  return (
    <Screen title="Reviews" description="Visitors see a review only once it is approved. Email addresses never show." actions={<Notices />}>
      <LinkTabs label="Reviews" tabs={tabs} current={`/reviews/${status}`} />
      <List key={status} status={status} />
    </Screen>
  );
}

function List({ status }: { status: Status }) {
  const [cursor, setCursor] = useState<string>();
  return (
    <Loaded query={useQuery("review_list", { status, cursor }, OPTIONS)}>
      {({ reviews, next }) => (
        <>
          <Card>
            {reviews.length === 0 && <Empty icon={Star} title={VIEWS[status].empty}>{VIEWS[status].help}</Empty>}
            {reviews.map((review) => <Written key={review.id} review={review} />)}
          </Card>
          <Pager cursor={cursor} next={next} onChange={setCursor} />
        </>
      )}
    </Loaded>
  );
}

function Written({ review }: { review: Review }) {
  const { id, status, about, sentAt, fields: { name, email, rating, body, reply, ...others } } = review;
  const [isReplying, setReplying] = useState(false);
  const writer = textOf(name) || "No name";
  const subject = about && (about.title ?? "something that is no longer live");
  return (
    <article className="written-review" aria-label={`Review by ${writer}`}>
      <Avatar name={writer} size={32} />
      <div className="grow">
        <div className="row wrap">
          <strong dir="auto">{writer}</strong>
          <Stars rating={Number(rating ?? 0)} />
          {subject && <span className="soft">on {about.url ? <a href={about.url} target="_blank" rel="noreferrer">{subject}</a> : subject}</span>}
        </div>
        <p className="faint"><Time at={sentAt} />{!!email && <> · <a href={mailLink(email)}>{textOf(email)}</a></>}</p>
        {!!body && <p className="review-text" dir="auto">{textOf(body)}</p>}
        <Answers fields={others} />
        {!!reply && <p className="review-text review-reply"><b>Your reply</b> {textOf(reply)}</p>}
      </div>
      {useCan()("records.manage") && (
        <div className="row">
          {status !== "approved" && <Button size="sm" variant={status === "pending" ? "primary" : "secondary"} icon={Check} onClick={() => moderate(review, "approved")}>Approve</Button>}
          {status !== "rejected" && <Button size="sm" icon={X} onClick={() => moderate(review, "rejected")}>Reject</Button>}
          <RecordMenu id={id} what="review">
            <MenuItem icon={MessageSquareReply} onSelect={() => setReplying(true)}>{reply ? "Edit the reply" : "Reply in public"}</MenuItem>
            {status !== "pending" && <MenuItem icon={Undo2} onSelect={() => moderate(review, "pending")}>Back to waiting</MenuItem>}
          </RecordMenu>
        </div>
      )}
      {isReplying && (
        <FormDialog title="Reply in public" submitLabel="Save reply" action={(values) => saveReply(review, values("reply").trim())} onClose={() => setReplying(false)}>
          <Field label="Your reply" hint="It shows beneath the review while that is approved."><Textarea name="reply" rows={4} defaultValue={textOf(reply)} /></Field>
        </FormDialog>
      )}
    </article>
  );
}

/** An empty argument counts as not given, so removing a reply takes a call of its own. */
function saveReply({ id, status }: Review, reply: string) {
  const removal = reply ? [] : [{ tool: "content_set_document_fields", arguments: { documentId: id, unset: ["reply"] } }];
  return command("batch", { calls: [...removal, { tool: "review_moderate", arguments: { reviewIds: [id], status, reply } }] });
}

function Stars({ rating }: { rating: number }) {
  return (
    <span className="stars" role="img" aria-label={`${rating} out of 5`}>
      {[1, 2, 3, 4, 5].map((star) => <Star key={star} data-filled={star <= rating || undefined} aria-hidden />)}
    </span>
  );
}
