import { Link } from "react-router";
import { useGet } from "../api/queries";
import type { Schemas } from "../api/types";
import { count } from "../format";
import { links, useAddress } from "../links";
import { SelectField } from "../ui/fields";
import { Notice, Warnings } from "../ui/Notice";
import { Empty, Loaded } from "../ui/states";
import { Table } from "../ui/Table";
import { Time } from "../ui/Time";

export function Dependents(props: { of: Schemas["Dependent"][]; isCut?: boolean; secret: string }) {
  return (
    <>
      <Table
        label="Dependents"
        rows={props.of}
        columns={[
          {
            title: "Name",
            cell: ({ kind, name }) =>
              kind === "table" || kind === "view" ? (
                <Link to={links.table(name, props.secret)}>{name}</Link>
              ) : (
                name
              ),
          },
          { title: "Kind", cell: (row) => row.kind },
          { title: "Owner", cell: (row) => row.owner },
          { title: "Reads", cell: (row) => row.reads },
          { title: "Uses", kind: "number", cell: (row) => count(row.useCount) },
          { title: "Last used", cell: (row) => row.lastUsedAt && <Time at={row.lastUsedAt} /> },
        ]}
      />
      {props.isCut && <Notice tone="info">There are more. These are the nearest.</Notice>}
    </>
  );
}

/** What a change to a table, or to one of its columns, can affect. */
export function Impact({ table, secret }: { table: Schemas["MirroredTable"]; secret: string }) {
  const address = useAddress();
  const column = address.get("column");
  const found = useGet("GET /catalog/impact", {
    secret,
    table: column ? `${table.fullName}.${column}` : table.fullName,
    limit: 500,
  });
  return (
    <>
      <div className="row">
        <SelectField
          label="A change to"
          options={[["", "The whole table"], ...table.columns.map(({ name }) => name)]}
          value={column}
          onChange={(name) => address.set({ column: name })}
        />
      </div>
      <Loaded query={found}>
        {({ impact, truncated, warnings }) => (
          <>
            <Warnings of={warnings} />
            {impact.length === 0 ? (
              <Empty title="Nothing is known to depend on it" />
            ) : (
              <Dependents of={impact} isCut={truncated} secret={secret} />
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
