import { ShieldCheck } from "lucide-react";
import { Link } from "react-router";
import type { Schemas } from "../api/types";
import { capitalised, count, countOf } from "../format";
import { links, useAddress } from "../links";
import { Tags } from "../ui/Chip";
import { Filter } from "../ui/fields";
import { Header } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";
import { Table } from "../ui/Table";
import { TableList } from "./TableList";
import { otherKinds, useContents, type OtherKind, type Place } from "./useContents";

/** The links from a mirror's top down to `at`. */
export function trailTo({ secret, catalog, schema }: Place): [string, string][] {
  const trail: [string, string][] = [["Catalog", links.folder(secret)]];
  if (catalog) trail.push([catalog, links.folder(secret, catalog)]);
  if (schema) trail.push([schema, links.folder(secret, catalog, schema)]);
  return trail;
}

function Folders({ at, folders }: { at: Place; folders: Schemas["MirroredFolder"][] }) {
  const linkTo = (name: string) =>
    at.catalog ? links.folder(at.secret, at.catalog, name) : links.folder(at.secret, name);
  return (
    <Table
      label={at.catalog ? "Schemas" : "Catalogs"}
      rows={folders}
      columns={[
        { title: "Name", width: "22%", cell: ({ name }) => <Link to={linkTo(name)}>{name}</Link> },
        { title: "Tables", kind: "number", width: "5rem", cell: (row) => count(row.tableCount) },
        { title: "Owner", cell: (row) => row.owner },
        { title: "Tags", cell: (row) => <Tags tags={row.tags} /> },
        { title: "Comment", cell: (row) => <span className="muted">{row.comment}</span> },
      ]}
    />
  );
}

export function FolderView({ at, kind }: { at: Place; kind?: OtherKind }) {
  const address = useAddress();
  const contents = useContents(at, at.schema ? kind : undefined);
  const siblings = useContents({ secret: at.secret, catalog: at.schema && at.catalog });
  const own = siblings.data?.folders.find(({ name }) => name === (at.schema ?? at.catalog));
  const noun = at.schema ? (kind ?? "table") : at.catalog ? "schema" : "catalog";
  const filter = address.get("filter");
  const wanted = filter.trim().toLowerCase();
  const matches = ({ name, comment }: { name: string; comment: string | null }) =>
    name.includes(wanted) || comment?.toLowerCase().includes(wanted);
  const folders = contents.data?.folders.filter(matches) ?? [];
  const tables = contents.data?.tables.filter(matches) ?? [];
  return (
    <>
      <Header
        title={at.schema ?? at.catalog ?? "Catalog"}
        trail={at.catalog ? trailTo(at).slice(0, -1) : undefined}
        subtitle={
          own && (
            <>
              {own.comment} <Tags tags={own.tags} />
            </>
          )
        }
      >
        <span className="muted" role="status">
          {contents.data && countOf(folders.length + tables.length, noun)}
          {contents.hasNextPage && " so far"}
        </span>
        <Filter
          label={`Filter ${noun}s`}
          value={filter}
          onChange={(text) => address.set({ filter: text })}
        />
        {at.catalog && (
          <Link
            className="button"
            to={links.access(at.secret, {
              object: at.schema ? `${at.catalog}.${at.schema}` : at.catalog,
            })}
          >
            <ShieldCheck /> Grants
          </Link>
        )}
      </Header>
      {at.schema && (
        <nav className="tabs" aria-label="Kinds">
          {[undefined, ...otherKinds].map((one) => (
            <Link
              key={one ?? ""}
              to={links.folder(at.secret, at.catalog, at.schema, one)}
              aria-current={one === kind ? "page" : undefined}
            >
              {capitalised(one ?? "table")}s
            </Link>
          ))}
        </nav>
      )}
      <Loaded query={contents}>
        {() => {
          if (tables.length > 0)
            return <TableList tables={tables} secret={at.secret} kind={kind} />;
          if (folders.length > 0) return <Folders at={at} folders={folders} />;
          return (
            <Empty title={wanted ? `No ${noun} matches` : `The last sync saw no ${noun} here`} />
          );
        }}
      </Loaded>
    </>
  );
}
