import { useCan } from "../api/identity";
import { useGet } from "../api/queries";
import { SelectField, TextField } from "../ui/fields";
import { hasBucket, type Kind, type Plan } from "./plan";

const kinds: [Kind, string][] = [
  ["store", "A new Iceberg table in the built-in store"],
  ["databricks", "A Databricks table"],
  ["s3", "A new Iceberg table in an S3 bucket"],
  ["azure", "A new Iceberg table in Azure Storage"],
  ["gcs", "A new Iceberg table in Google Cloud Storage"],
  ["existing", "An existing pipeline"],
];

export function DestinationFields(props: {
  plan: Plan;
  pipelines: string[];
  onChange: (changes: Partial<Plan>) => void;
}) {
  const { plan, pipelines, onChange } = props;
  const can = useCan();
  const needsSecret = plan.kind === "databricks" || hasBucket(plan);
  const secrets = useGet("GET /secrets", {}, { enabled: needsSecret && can("GET /secrets") }).data;
  const bind = (member: Exclude<keyof Plan, "types" | "keys" | "reading">) => ({
    value: plan[member],
    onChange: (value: string) => onChange({ [member]: value }),
  });
  const offered = kinds.filter(([kind]) =>
    kind === "existing" ? pipelines.length > 0 : can("POST /pipeline"),
  );
  const secret = { label: "Secret", required: plan.kind === "databricks", ...bind("secret") };
  const noSecret = hasBucket(plan) ? "The server's own credentials" : "Choose…";
  return (
    <>
      <SelectField label="Load into" options={offered} {...bind("kind")} />
      {plan.kind === "existing" ? (
        <SelectField label="Pipeline" options={pipelines} {...bind("existing")} />
      ) : (
        <>
          <TextField label="Pipeline name" required maxLength={80} {...bind("name")} />
          <TextField
            label="Catalog label"
            hint="Optional. It groups pipelines in Weir."
            {...bind("label")}
          />
        </>
      )}
      {needsSecret &&
        (secrets ? (
          <SelectField
            {...secret}
            options={[["", noSecret], ...secrets]}
            hint={secrets.length === 0 && "There is none yet. Add one in Settings."}
          />
        ) : (
          <TextField {...secret} />
        ))}
      {hasBucket(plan) && (
        <TextField
          label="Bucket"
          required
          hint={plan.kind === "azure" && "CONTAINER@ACCOUNT.dfs.core.windows.net"}
          {...bind("bucket")}
        />
      )}
      {plan.kind === "databricks" && (
        <>
          <TextField label="Unity Catalog catalog" required {...bind("catalog")} />
          <TextField label="Schema" required {...bind("schema")} />
          <TextField label="Table" placeholder={plan.name} {...bind("table")} />
        </>
      )}
    </>
  );
}
