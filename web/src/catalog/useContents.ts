import { useInfiniteQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { call } from "../api/client";
import type { Reply } from "../api/types";

type Page = Reply<"GET /mirrors/{secret}/contents">;

export type ListedTable = NonNullable<Page["tables"]>[number];

/** What a schema holds besides tables. */
export const otherKinds = ["volume", "function", "model"] as const;
export type OtherKind = (typeof otherKinds)[number];

export interface Place {
  secret: string;
  catalog?: string;
  schema?: string;
}

const joined = ({ pages }: { pages: Page[] }) => ({
  folders: pages.flatMap((page) => page.catalogs ?? page.schemas ?? []),
  tables: pages.flatMap((page) => page.tables ?? page.objects ?? []),
});

/** All that a mirror, catalog or schema holds. The first page shows while the rest arrive. */
export function useContents({ secret, catalog, schema }: Place, kind?: OtherKind) {
  const pages = useInfiniteQuery({
    queryKey: ["contents", secret, catalog ?? "", schema ?? "", kind],
    queryFn: ({ pageParam: cursor, signal }) =>
      call(
        "GET /mirrors/{secret}/contents",
        { secret, catalog, schema, kind, cursor, limit: 1000 },
        { signal },
      ),
    initialPageParam: "",
    getNextPageParam: (page) => page.nextCursor,
    select: joined,
    staleTime: 60_000,
  });
  const { hasNextPage, isFetching, isError, fetchNextPage, data } = pages;
  useEffect(() => {
    if (hasNextPage && !isFetching && !isError) void fetchNextPage();
  }, [hasNextPage, isFetching, isError, fetchNextPage, data]);
  return pages;
}
