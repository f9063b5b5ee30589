import { useGet } from "../api/queries";
import type { Reply } from "../api/types";
import { Feed } from "../changes/Feed";
import { Grants } from "../governance/Grants";
import { links, useAddress } from "../links";
import { Tags } from "../ui/Chip";
import { Code } from "../ui/Code";
import { Facts, Header, Panel, Tabs } from "../ui/layout";
import { Loaded } from "../ui/states";
import { trailTo } from "./FolderView";
import { typeName } from "./TableList";
import type { OtherKind } from "./useContents";

function Details(object: Reply<"GET /mirrors/{secret}/object">) {
  return (
    <>
      <Facts
        of={{
          Type: `${typeName(object.type ?? "")} ${object.kind}`,
          Owner: object.owner,
          Tags: Object.keys(object.tags).length > 0 && <Tags tags={object.tags} />,
          Location: object.location,
          Takes: object.parameters?.map(({ name, type }) => `${name} ${type}`).join(", "),
          Returns: object.returns,
        }}
      />
      {object.definition && (
        <Panel title="Definition">
          <Code label="the function's definition">{object.definition}</Code>
        </Panel>
      )}
    </>
  );
}

/** A volume, a function or a registered model. */
export function ObjectView(props: { secret: string; kind: OtherKind; name: string }) {
  const { secret, kind, name } = props;
  const wanted = useAddress().get("tab");
  const found = useGet("GET /mirrors/{secret}/object", props);
  const [catalog, schema, title = name] = name.split(".");
  return (
    <>
      <Header
        title={title}
        trail={trailTo({ secret, catalog, schema })}
        subtitle={found.data?.comment}
      />
      <Loaded query={found}>
        {(object) => (
          <Tabs
            label="Object"
            wanted={wanted}
            linkTo={(tab) => links.object(kind, name, secret, tab)}
            views={[
              { id: "details", title: "Details", view: <Details {...object} /> },
              { id: "access", title: "Access", view: <Grants secret={secret} object={name} /> },
              {
                id: "history",
                title: "History",
                view: <Feed secret={secret} table={name} kind={kind} />,
              },
            ]}
          />
        )}
      </Loaded>
    </>
  );
}
