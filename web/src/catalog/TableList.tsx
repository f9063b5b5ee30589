import { useVirtualizer } from "@tanstack/react-virtual";
import { Box, Eye, FolderOpen, SquareFunction, Table2 } from "lucide-react";
import { memo, useRef } from "react";
import { Link } from "react-router";
import { capitalised } from "../format";
import { links } from "../links";
import { Chip } from "../ui/Chip";
import type { ListedTable, OtherKind } from "./useContents";

const rowHeight = 34;

export const typeName = (type: string) => type.toLowerCase().replaceAll("_", " ");

export const kindIcons = {
  catalog: FolderOpen,
  schema: FolderOpen,
  table: Table2,
  volume: FolderOpen,
  function: SquareFunction,
  model: Box,
};

const Cells = memo(function Cells({ table, secret }: { table: ListedTable; secret: string }) {
  const Icon = table.tableType.includes("VIEW") ? Eye : kindIcons[table.kind];
  return (
    <>
      <td>
        <Icon className="muted" />{" "}
        {table.visible ? (
          <Link to={links.object(table.kind, table.fullName, secret)} title={table.name}>
            {table.name}
          </Link>
        ) : (
          table.name
        )}
      </td>
      <td>{table.visible ? typeName(table.tableType) : <Chip tone="warn">not seen</Chip>}</td>
      <td className="number">{table.columnCount || ""}</td>
      <td title={table.owner}>{table.owner}</td>
      <td className="muted" title={table.comment ?? undefined}>
        {table.comment}
      </td>
    </>
  );
});

/** Only the rows in view are in the document, so a schema of any size scrolls alike. */
export function TableList(props: { tables: ListedTable[]; secret: string; kind?: OtherKind }) {
  const { tables, secret, kind = "table" } = props;
  const scroller = useRef<HTMLDivElement>(null);
  // eslint-disable-next-line react-hooks/incompatible-library -- nothing here is compiled by React
  const virtual = useVirtualizer({
    count: tables.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 10,
  });
  const shown = virtual.getVirtualItems();
  const above = shown[0]?.start ?? 0;
  const below = virtual.getTotalSize() - (shown.at(-1)?.end ?? 0);
  return (
    <div className="table fixed virtual" ref={scroller} tabIndex={0}>
      <table aria-label={`${capitalised(kind)}s`} aria-rowcount={tables.length + 1}>
        <thead>
          <tr aria-rowindex={1}>
            <th style={{ width: "27%" }}>Name</th>
            <th style={{ width: "11%" }}>Type</th>
            <th style={{ width: "9%" }} className="number">
              {kind === "function" ? "Parameters" : "Columns"}
            </th>
            <th style={{ width: "19%" }}>Owner</th>
            <th>Comment</th>
          </tr>
        </thead>
        <tbody>
          <tr aria-hidden style={{ height: above }} />
          {shown.map(({ index }) => (
            <tr key={index} aria-rowindex={index + 2} style={{ height: rowHeight }}>
              {tables[index] && <Cells table={tables[index]} secret={secret} />}
            </tr>
          ))}
          <tr aria-hidden style={{ height: below }} />
        </tbody>
      </table>
    </div>
  );
}
