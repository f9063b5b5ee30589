import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { call } from "../api/client";
import type { Params, Schemas } from "../api/types";
import { links } from "../links";
import { Chip } from "../ui/Chip";
import { More } from "../ui/More";
import { Notice } from "../ui/Notice";
import { Empty, Loaded } from "../ui/states";
import { Table } from "../ui/Table";

type Grant = Schemas["EffectiveGrant"];

function How({ grant }: { grant: Grant }) {
  return (
    <span className="chips">
      {grant.source === "ownership" && <Chip tone="info">owner</Chip>}
      {grant.source === "allPrivileges" && <Chip>all privileges</Chip>}
      {grant.inheritedFrom && <Chip>from {grant.inheritedFrom}</Chip>}
      {grant.via && <Chip>via {grant.via}</Chip>}
      {grant.mask && <Chip tone="good">masked by {grant.mask}</Chip>}
      {grant.rowFilter && <Chip tone="good">filtered by {grant.rowFilter}</Chip>}
      {grant.missing?.map((privilege) => (
        <Chip key={privilege} tone="warn">
          lacks {privilege}
        </Chip>
      ))}
    </span>
  );
}

function GrantTable({ label, rows, secret }: { label: string; rows: Grant[]; secret: string }) {
  return (
    <Table
      label={label}
      rows={rows}
      columns={[
        {
          title: "Principal",
          cell: ({ principal }) => (
            <Link to={links.access(secret, { principal })}>{principal}</Link>
          ),
        },
        { title: "Privilege", kind: "nowrap", cell: (row) => row.privilege },
        {
          title: "Object",
          cell: ({ object, objectKind, column }) => (
            <Link to={links.object(objectKind, object, secret)}>
              {column ? `${object}.${column}` : object}
            </Link>
          ),
        },
        { title: "How", cell: (grant) => <How grant={grant} /> },
      ]}
    />
  );
}

/** Who can do what, as of the mirror's last sync. */
export function Grants(filter: Params<"GET /mirrors/{secret}/grants">) {
  const pages = useInfiniteQuery({
    queryKey: ["grants", filter],
    queryFn: ({ pageParam: cursor, signal }) =>
      call("GET /mirrors/{secret}/grants", { ...filter, cursor }, { signal }),
    initialPageParam: "",
    getNextPageParam: (page) => page.nextCursor,
    select: (data) => ({
      grants: data.pages.flatMap((page) => page.grants),
      blocked: data.pages.flatMap((page) => page.blocked),
      reasons: [...new Set(data.pages.flatMap((page) => page.partialBecause))],
    }),
  });
  return (
    <Loaded query={pages}>
      {({ grants, blocked, reasons }) => (
        <>
          {reasons.length > 0 && (
            <Notice tone="warn">This answer is partial. {reasons.join(" ")}</Notice>
          )}
          {grants.length === 0 ? (
            <Empty title="No grant in effect matches" />
          ) : (
            <GrantTable label="Grants" rows={grants} secret={filter.secret} />
          )}
          {blocked.length > 0 && (
            <>
              <h2>Granted, but without effect</h2>
              <GrantTable label="Grants without effect" rows={blocked} secret={filter.secret} />
            </>
          )}
          <More of={pages} />
        </>
      )}
    </Loaded>
  );
}
