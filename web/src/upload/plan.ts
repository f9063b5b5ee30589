import type { Body } from "../api/types";

export type Kind = "store" | "databricks" | "s3" | "azure" | "gcs" | "existing";

export const hasBucket = ({ kind }: Plan) => kind === "s3" || kind === "azure" || kind === "gcs";

export type Reading = Pick<
  Body<"POST /pipeline/upload">,
  | "noHeader"
  | "headerRows"
  | "skipFooter"
  | "encoding"
  | "dateOrder"
  | "decimalMark"
  | "centuryFrom"
>;

/** What the form has been told. Each kind of destination reads only its own members. */
export interface Plan {
  kind: Kind;
  name: string;
  label: string;
  existing: string;
  secret: string;
  catalog: string;
  schema: string;
  table: string;
  bucket: string;
  /** By column, where the inferred type is not wanted. */
  types: Map<string, string>;
  keys: string[];
  reading: Reading;
}

export const isTaken = (name: string, taken: string[]) =>
  taken.some((other) => other.toLowerCase() === name.toLowerCase());

/** A name for a new pipeline, from its file's. */
export function freeName(fileName: string, taken: string[]): string {
  const words = fileName.replace(/(\.[a-z]\w{0,7}){1,2}$/i, "").match(/[\p{L}\p{N}]+/gu);
  const stem = words?.join("_").toLowerCase().slice(0, 70) ?? "upload";
  let name = stem;
  for (let suffix = 2; isTaken(name, taken); ++suffix) name = `${stem}_${suffix}`;
  return name;
}

function destination(plan: Plan) {
  const merges = plan.keys.length > 0;
  const keyFields = merges ? plan.keys : undefined;
  if (plan.kind === "databricks") {
    const { secret: credentialsSecret, catalog: dbName, schema } = plan;
    const table = plan.table || plan.name;
    return {
      database: { useDatabricks: true, credentialsSecret, dbName, schema, table, keyFields },
    };
  }
  const bucket = {
    provider: plan.kind,
    destinationBucketOverride: plan.bucket,
    credentialsSecret: plan.secret || undefined,
  };
  return {
    objectStore: {
      ...(hasBucket(plan) && bucket),
      prefixKey: plan.name,
      fileFormat: "iceberg",
      writeMode: merges ? "merge" : "append",
      keyFields,
    },
  };
}

/** Types that were not chosen are left for the first load, which sees every row, to infer. */
export function definitionOf(plan: Plan, columns: string[]): Body<"POST /pipeline"> {
  const fields = columns.map((name) => ({ name, type: plan.types.get(name) }));
  const { noHeader, ...conventions } = plan.reading;
  const csvAttributes = { ...conventions, header: noHeader ? false : undefined };
  return {
    name: plan.name,
    catalog: plan.label || undefined,
    source: {
      schemaProperties: plan.types.size > 0 ? { fields } : undefined,
      fileAttributes: Object.keys(plan.reading).length > 0 ? { csvAttributes } : undefined,
    },
    destination: destination(plan),
    unityCatalog: plan.kind === "databricks" ? { enabled: true } : undefined,
  };
}
