// The collections that markup can loop over, bind to, or be the template of.

import { touchesKind, useCan, useQuery } from "../data";

const ON_COLLECTIONS = { on: touchesKind("collection") };

/** None until they are here, and none for someone who may not read content. */
export function useBindableCollections() {
  return useQuery("content_list_collections", useCan()("content.read") ? {} : null, ON_COLLECTIONS).data?.collections ?? [];
}
