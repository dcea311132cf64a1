// What the event stream carries.

import type { Tools } from "./tools.generated";

type Listed = Tools["get_context"]["output"]["unpublished"]["documents"][number];
export type DocumentKind = Listed["kind"];
export type DocumentStatus = Listed["status"];

export interface FrameNode {
  id: string;
  kind: string;
  parent: string | null;
  properties: Record<string, unknown>;
  children: string[];
}

export interface FrameDocument {
  id: string;
  kind: DocumentKind;
  title: string;
  /** `null` once no version is left. */
  status: DocumentStatus | null;
  version: "draft" | "scheduled" | "live";
  change: "created" | "edited" | "erased" | "copied" | "dropped";
  nodes: FrameNode[];
  removed: string[];
}

export interface Frame {
  seq: number;
  type: string;
  at: string;
  actor: { kind: string; id: string | null; name: string };
  summary: string;
  documents: FrameDocument[];
}

export type FrameFilter = (frame: Frame) => boolean;

export const touchesKind = (...kinds: DocumentKind[]): FrameFilter => (frame) => frame.documents.some(({ kind }) => kinds.includes(kind));
export const touchesDocument = (id: string): FrameFilter => (frame) => frame.documents.some((document) => document.id === id);
/** For a read that no change to the site makes stale, or that is too costly to repeat. */
export const noFrame: FrameFilter = () => false;

export const isErasure: FrameFilter = ({ type }) => type === "log.erased";
/** Changes to people, roles and connectors are the frames without a document. */
export const touchesAccess: FrameFilter = (frame) => frame.documents.length === 0;
