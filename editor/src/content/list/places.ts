// Where the user last was in each collection's list, so that coming back from an entry finds it as it was left.

export const places = new Map<string, { search: string; scrollTop: number }>();

export const listAddress = (slug: string) => `/content/${slug}${places.get(slug)?.search ?? ""}`;
