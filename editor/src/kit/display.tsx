// Small things that show data.

import { type LucideIcon, Sparkles } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";

import { CopyButton } from "./Button";

export type Tone = "neutral" | "accent" | "success" | "warning" | "danger" | "agent";

export function Chip({ tone = "neutral", dot, children }: { tone?: Tone; dot?: boolean; children: ReactNode }) {
  return <span className="chip" data-tone={tone} data-dot={dot || undefined}>{children}</span>;
}

/** An icon on a tinted tile. */
export function Glyph({ icon: Icon, tone = "neutral" }: { icon: LucideIcon; tone?: Tone }) {
  return <span className="glyph" data-tone={tone}><Icon aria-hidden /></span>;
}

/** The OKLCH hue that stands for a person everywhere. */
export function hueOf(name: string): number {
  return Array.from(name).reduce((hue, letter) => (hue * 137 + (letter.codePointAt(0) ?? 0)) % 359, 7);
}

/** Decoration: put the name beside it, or in a label around it. */
export function Avatar({ name, agent, size = 24 }: { name: string; agent?: boolean; size?: number }) {
  const initials = name.trim().split(/\s+/, 2).map((word) => /[\p{L}\p{N}\p{Extended_Pictographic}]/u.exec(word)?.[0]);
  const style = { "--size": `${size}px`, "--hue": hueOf(name) } as CSSProperties;
  return (
    <span className="avatar" style={style} data-agent={agent || undefined} aria-hidden>
      {agent ? <Sparkles /> : initials.join("").toUpperCase()}
    </span>
  );
}

interface CardProps {
  title?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  footer?: ReactNode;
  /** For forms and prose. Tables and lists reach the edges. */
  padded?: boolean;
  children: ReactNode;
}

export function Card({ title, description, actions, footer, padded, children }: CardProps) {
  return (
    <section className="card">
      {title && (
        <div className="card-header">
          <div className="grow">
            <h2>{title}</h2>
            {description && <p className="faint">{description}</p>}
          </div>
          {actions}
        </div>
      )}
      {padded ? <div className="card-body stack">{children}</div> : children}
      {footer && <div className="card-footer">{footer}</div>}
    </section>
  );
}

/** One line of a card of settings: what it is on the left, its controls on the right. */
export function SettingRow({ label, hint, children }: { label: string; hint?: string; children: ReactNode }) {
  return (
    <div className="setting-row">
      <div>
        <strong>{label}</strong>
        {hint && <p className="faint">{hint}</p>}
      </div>
      {children}
    </div>
  );
}

/** Text to copy: a link, a command, a file. `label` completes "Copy …". */
export function Snippet({ text, label }: { text: string; label: string }) {
  return (
    <div className="snippet">
      <pre>{text}</pre>
      <CopyButton text={text} label={`Copy ${label}`} />
    </div>
  );
}

export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString()} ${count === 1 ? one : many}`;
}

/** Sets what stands between backticks as code, as the server's summaries mean it. */
export const withCode = (text: string) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
