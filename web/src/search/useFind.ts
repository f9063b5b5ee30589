import { keepPreviousData } from "@tanstack/react-query";
import { useGet } from "../api/queries";
import { useSettled } from "../ui/useSettled";

/** Hits for what is being typed. `isCurrent` is false while they are still those of earlier text. */
export function useFind(text: string, limit: number) {
  const query = useSettled(text.trim());
  const found = useGet(
    "GET /catalog/find",
    { query, limit, includeUnityCatalog: true, order: "best" },
    { enabled: query !== "", placeholderData: keepPreviousData, refetchOnWindowFocus: false },
  );
  return { found, isCurrent: query === text.trim() && !found.isPlaceholderData };
}
