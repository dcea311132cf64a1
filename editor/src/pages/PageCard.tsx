// A page as a card, under a small picture of its draft.

import "./page-card.css";

import { lazy, type ReactNode, Suspense, useCallback, useState } from "react";
import { Link } from "wouter";

import { StatusChip } from "../app";
import { type DocumentRow, screenOf, titleOf } from "../app/documents";
import { Time } from "../kit";

const Miniature = lazy(() => import("./Miniature"));

export function PageLink({ page }: { page: DocumentRow }) {
  const href = screenOf(page);
  return href ? <Link href={href} className="row-link">{titleOf(page)}</Link> : <s>{titleOf(page)}</s>;
}

export function addressOf({ kind, slug, path }: DocumentRow): string {
  return kind === "page" && slug !== "index" ? `/${slug}` : (path ?? slug);
}

export function PageCard({ page, menu }: { page: DocumentRow; menu?: ReactNode }) {
  // Each picture is a whole rendered page, so one is only made when it comes into view.
  const [wasSeen, setSeen] = useState(false);
  const watch = useCallback((element: HTMLDivElement) => {
    const observer = new IntersectionObserver((entries) => entries.some(({ isIntersecting }) => isIntersecting) && setSeen(true));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  return (
    <li className="card page-card">
      <div ref={watch} className="page-picture" inert>
        <Suspense>{wasSeen && page.status !== "deleted" && <Miniature documentId={page.id} width={page.kind === "component" ? 640 : 1200} />}</Suspense>
      </div>
      <div className="page-caption">
        <p className="truncate"><PageLink page={page} /></p>
        <StatusChip status={page.status} />
        <p className="faint small truncate">{addressOf(page)} · <Time at={page.changedAt} /></p>
        {menu}
      </div>
    </li>
  );
}
