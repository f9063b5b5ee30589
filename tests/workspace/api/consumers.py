"""Getting the jobs, pipelines and dashboards that lineage names."""

from ..catalog.events import Consumer
from ..errors import denied, invalid, not_found
from ..state import State
from ..web.messages import Request
from ..web.router import Routes

routes = Routes("/api")


@routes.on("GET", "/2.2/jobs/get")
def get_job(state: State, request: Request):
    job = _find(state, request, "JOB", request.required("job_id"))
    return {"job_id": int(job.id), "creator_user_name": job.owner, "settings": {"name": job.name}}


@routes.on("GET", "/2.0/pipelines/{id}")
def get_pipeline(state: State, request: Request, id: str):
    found = _find(state, request, "PIPELINE", id)
    return {"pipeline_id": id, "name": found.name, "creator_user_name": found.owner}


@routes.on("GET", "/2.0/lakeview/dashboards/{id}")
def get_dashboard(state: State, request: Request, id: str):
    found = _find(state, request, "DASHBOARD_V3", id)
    path = f"/Users/{found.owner}/{found.name}.lvdash.json"
    return {"dashboard_id": id, "display_name": found.name, "path": path}


def _find(state: State, request: Request, kind: str, id: str) -> Consumer:
    if not (found := state.metastore.consumers.get((kind, id))):
        raise (invalid if kind == "JOB" else not_found)(f"{kind} {id} does not exist.")
    if not (request.caller.admin or found.shared or found.owner == request.caller.name):
        raise denied(f"User {request.caller.name} does not have View permissions on {id}.")
    return found
