import { Workflow } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "../api/types";
import { kindIcons } from "../catalog/TableList";
import { capitalised } from "../format";
import { links } from "../links";

type SearchHit = Schemas["SearchHit"];
type Match = Schemas["SearchMatch"];

export const linkTo = (hit: SearchHit) =>
  hit.kind ? links.object(hit.kind, hit.name, hit.secret) : links.pipeline(hit.name);

/** Ranges count code points. A long text is cut to start shortly before its first match. */
function Marked({ text, ranges }: Pick<Match, "text" | "ranges">) {
  const points = Array.from(text);
  const first = ranges[0]?.[0] ?? 0;
  let done = first > 80 ? first - 30 : 0;
  const parts: ReactNode[] = done > 0 ? ["…"] : [];
  for (const [begin = 0, end = 0] of ranges) {
    if (begin < done) continue;
    parts.push(
      points.slice(done, begin).join(""),
      <mark key={begin}>{points.slice(begin, end).join("")}</mark>,
    );
    done = end;
  }
  return [...parts, points.slice(done).join("")];
}

function placeOf({ field, column = "" }: Match): string {
  if (field === "columnComment") return `comment of ${column}`;
  return field === "columnTag" ? `tag of ${column}` : field;
}

export function Hit({ hit }: { hit: SearchHit }) {
  const unshown = new Set(hit.matches);
  /** Shows `text` with the marks of its match, which then needs no line of its own. */
  function marked(field: Match["field"], text: string): ReactNode {
    const match = hit.matches.find((one) => one.field === field && one.text === text);
    if (!match) return text;
    unshown.delete(match);
    return <Marked {...match} />;
  }
  const [catalog = "", schema = "", table = ""] = hit.name.split(".");
  const name = hit.secret ? (
    <>
      {marked("catalog", catalog)}.{marked("schema", schema)}.{marked("name", table)}
    </>
  ) : (
    marked("name", hit.name)
  );
  const Icon = hit.kind ? kindIcons[hit.kind] : Workflow;
  const about = marked("comment", hit.comment ?? hit.description ?? "");
  return (
    <>
      <Icon />
      <div>
        <p className="row spread">
          <b className="clip">{name}</b>
          <span className="muted small">{capitalised(hit.kind ?? "pipeline")}</span>
        </p>
        <p className="muted clip">{about}</p>
        <p className="matches clip small">
          {[...unshown].slice(0, 4).map((match, index) => (
            <span key={index}>
              <span className="muted">{placeOf(match)}</span> <Marked {...match} />
            </span>
          ))}
          {hit.matches.length === 0 && <span className="muted">{hit.why}</span>}
        </p>
      </div>
    </>
  );
}
