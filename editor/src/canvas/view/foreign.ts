// What a page shows of its layout and its components belongs to those documents, and is edited there.

import { useCallback } from "react";
import { useLocation } from "wouter";

import { call } from "../../data";
import { toast, toastError } from "../../kit";
import { pointedAt } from "../../presence";

/** Gives the function that offers to open the document that a node is in. */
export function useOpenForeign(): (uid: string) => void {
  const [, navigate] = useLocation();
  return useCallback((uid) => {
    const offer = ({ documentId }: { documentId: string }) => {
      const run = () => {
        navigate(`/pages/${documentId}`);
        pointedAt.set(uid);
      };
      toast("This is shared with other pages", { description: "It is part of a template or a component.", action: { label: "Edit it there", run } });
    };
    call("site_get_node_html", { nodeId: uid, maxBytes: 2_000 }).then(offer, toastError);
  }, [navigate]);
}
