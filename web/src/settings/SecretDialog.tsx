import { useState } from "react";
import { call } from "../api/client";
import { ActionDialog } from "../ui/ActionDialog";
import { Checkbox, SelectField, TextField } from "../ui/fields";

const kinds: Record<string, string[]> = {
  "Databricks, with a service principal": ["host", "warehouse", "clientId", "clientSecret"],
  "Databricks, with a token": ["host", "warehouse", "token"],
  S3: ["accessKey", "secretKey", "region", "endpoint"],
  "Azure, with a service principal": ["azureTenantId", "azureClientId", "azureClientSecret"],
  "Azure, with a key": ["accountKey"],
  "Google Cloud": ["googleCredentials"],
  "Language model": ["endpoint", "model", "apiKey"],
  Other: [],
};

const shownAsTyped = [
  "host",
  "warehouse",
  "clientId",
  "region",
  "endpoint",
  "model",
  "azureTenantId",
  "azureClientId",
];

/** Adds a secret, or changes the one that is `saved`. No saved value is ever put in the form. */
export function SecretDialog(props: {
  saved?: { name: string; fields: string[] };
  taken?: string[];
}) {
  const { saved, taken = [] } = props;
  const [name, setName] = useState(saved?.name ?? "");
  const [kind, setKind] = useState(Object.keys(kinds)[0] ?? "");
  const [added, setAdded] = useState<string[]>([]);
  const [nextField, setNextField] = useState("");
  // An empty value is kept as it is, and null removes the field.
  const [values, setValues] = useState(new Map<string, string | null>());
  const set = (field: string, value: string | null) => setValues(new Map(values).set(field, value));
  const fields = [...new Set([...(saved?.fields ?? kinds[kind] ?? []), ...added])];

  async function run() {
    if (taken.includes(name)) throw new Error(`There is a secret named ${name} already.`);
    const changes = [...values].filter(([field, value]) => value !== "" && fields.includes(field));
    const body = Object.fromEntries(changes.map(([field, value]) => [field, value ?? ""]));
    const { warnings } = await call("PUT /secrets/{name}", { name }, { body });
    return { message: `The secret ${name} is saved.`, warnings };
  }

  function addField() {
    setAdded([...added, nextField.trim()]);
    setNextField("");
  }

  return (
    <ActionDialog title={saved ? `Change ${name}` : "Add a secret"} verb="Save" run={run}>
      {!saved && (
        <>
          <TextField label="Name" required value={name} onChange={setName} />
          <SelectField label="For" options={Object.keys(kinds)} value={kind} onChange={setKind} />
        </>
      )}
      {fields.map((field) => (
        <div key={field} className="field-row">
          <TextField
            label={field}
            type={shownAsTyped.includes(field) ? "text" : "password"}
            autoComplete="new-password"
            placeholder={saved?.fields.includes(field) ? "Unchanged" : undefined}
            disabled={values.get(field) === null}
            value={values.get(field) ?? ""}
            onChange={(value) => set(field, value)}
          />
          {saved?.fields.includes(field) && (
            <Checkbox
              checked={values.get(field) === null}
              onChange={(on) => set(field, on ? null : "")}
            >
              Remove <span className="unseen">{field}</span>
            </Checkbox>
          )}
        </div>
      ))}
      <div className="field-row">
        <TextField
          label="Another field"
          placeholder="Its name"
          value={nextField}
          onChange={setNextField}
        />
        <button type="button" disabled={!nextField.trim()} onClick={addField}>
          Add the field
        </button>
      </div>
    </ActionDialog>
  );
}
