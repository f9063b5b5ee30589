import type { Subject } from "../api/identity";
import type { Schemas } from "../api/types";

type Definition = Schemas["Definition"];

export const subjectOf = ({ name, catalog }: Definition): Subject => ({ pipeline: name, catalog });

const formats: Record<string, string> = { iceberg: "Iceberg", parquet: "Parquet", orc: "ORC" };

const schemes: Record<string, string> = { azure: "abfss", gcs: "gs" };

/** Where a pipeline's rows go: the kind of table, and its place. */
export function destinationOf(definition: Definition): { kind: string; place: string } {
  const { database, objectStore: store } = definition.destination;
  if (database) {
    return { kind: "Databricks", place: `${database.dbName}.${database.schema}.${database.table}` };
  }
  const { enabled, catalogMode, catalog = "", schema = "default" } = definition.unityCatalog ?? {};
  // The catalog chooses where a managed table lives, so its prefix holds nothing.
  if (enabled && catalogMode === "managed")
    return { kind: "Iceberg", place: `managed in ${catalog}.${schema}` };
  const bucket = store?.destinationBucketOverride;
  return {
    kind: formats[store?.fileFormat ?? ""] ?? "Files",
    place: bucket
      ? `${schemes[store.provider] ?? "s3"}://${bucket}/${store.prefixKey}`
      : `store/${store?.prefixKey ?? ""}`,
  };
}

export const runStatus = (run: { status: string; queued?: boolean }) =>
  run.queued ? "queued" : run.status;

export const queryRoute = ({ destination }: Definition) =>
  destination.database ? "POST /query/databricks" : "POST /query/objectstore";
