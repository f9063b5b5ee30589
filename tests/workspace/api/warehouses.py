"""Getting and listing warehouses. Neither wakes one."""

from urllib.parse import urlsplit

from ..compute.warehouse import Warehouse
from ..errors import ApiError
from ..state import State
from ..web.messages import Request
from ..web.router import Routes

routes = Routes("/api/2.0/sql/warehouses")


def find_warehouse(state: State, warehouse_id: str) -> Warehouse:
    if warehouse := state.warehouses.get(warehouse_id):
        return warehouse
    raise ApiError(404, "RESOURCE_DOES_NOT_EXIST", f"SQL warehouse {warehouse_id} does not exist.")


@routes.on("GET")
def list_warehouses(state: State, request: Request):
    usable = [each for each in state.warehouses.values() if each.allows(request.caller)]
    return {"warehouses": [_info(request, each) for each in usable]}


@routes.on("GET", "/{warehouse_id}")
def get_warehouse(state: State, request: Request, warehouse_id: str):
    warehouse = find_warehouse(state, warehouse_id)
    warehouse.require_use(request.caller)
    return _info(request, warehouse)


def _info(request: Request, warehouse: Warehouse) -> dict:
    origin = urlsplit(request.origin)
    return {
        "id": warehouse.id,
        "name": warehouse.name,
        "state": warehouse.state,
        "cluster_size": "2X-Small",
        "warehouse_type": "PRO",
        "enable_serverless_compute": True,
        "jdbc_url": f"jdbc:spark://{origin.netloc}/default;httpPath={warehouse.http_path};",
        "odbc_params": {
            "hostname": origin.hostname,
            "port": origin.port,
            "path": warehouse.http_path,
        },
    }
