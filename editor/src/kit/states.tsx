// What a view shows when it has no data: not yet, none at all, or none because something failed.

import { CircleAlert, Info, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

import { Button } from "./Button";
import { Glyph, type Tone } from "./display";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : "Something went wrong.";
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  tone?: Tone;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon, title, tone, action, children }: EmptyProps) {
  return (
    <div className="state">
      <Glyph icon={icon} tone={tone} />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action && <div className="row">{action}</div>}
    </div>
  );
}

export function Loading({ rows = 4 }: { rows?: number }) {
  return (
    <div className="skeleton" role="status" aria-label="Loading">
      {Array.from({ length: rows }, (_, row) => <i key={row} />)}
    </div>
  );
}

export function Failed({ error, retry }: { error: unknown; retry?: () => void }) {
  const isFinal = error instanceof Error && "isTemporary" in error && !error.isTemporary;
  return (
    <div role="alert">
      <Empty icon={CircleAlert} tone="danger" title="This could not be loaded" action={retry && !isFinal && <Button onClick={retry}>Try again</Button>}>
        {messageOf(error)}
      </Empty>
    </div>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: unknown; refresh: () => void };
  children: (data: Data) => ReactNode;
}

/** A query's data, or its loading or error state. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failed error={query.error} retry={query.refresh} /> : <Loading />;
}

export function Notice({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <div className="notice" data-tone={tone} role={tone === "danger" ? "alert" : undefined}>
      {tone === "danger" || tone === "warning" ? <CircleAlert aria-hidden /> : <Info aria-hidden />}
      <div className="grow">{children}</div>
    </div>
  );
}

export function ErrorNotice({ error }: { error: unknown }) {
  return error ? <Notice tone="danger">{messageOf(error)}</Notice> : null;
}
