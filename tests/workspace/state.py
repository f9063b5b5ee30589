"""Everything that one workspace holds."""

import threading

from .catalog.lineage import Lineage
from .catalog.metastore import Metastore
from .clock import Clock
from .compute.statements import Statements
from .compute.warehouse import Warehouse
from .identities import Identities
from .settings import Settings
from .sql.engine import Engine

WORKSPACE_ID = 1234567890123456


class State:
    """Guarded by `lock`, which makes each call and each statement one indivisible step."""

    def __init__(self, settings: Settings):
        self.lock = threading.Condition()
        self.settings = settings
        self.clock = Clock(on_change=lambda: self.statements.advance())
        self.identities = Identities(self.clock)
        self.admin = self.identities.add_user("admin@example.com", ["admins"], admin=True)
        self.people = [self.admin]  # Every user and service principal.
        self.metastore = Metastore(self.clock, self.admin.name)
        self.lineage = Lineage(self.metastore, settings)
        self.engine = Engine(self.metastore, self.identities, settings)
        self.crashes: list[Exception] = []  # Bugs in the workspace itself.
        self.statements = Statements(self.lock, self.clock, settings, self.engine, self.crashes)
        self.warehouses: dict[str, Warehouse] = {}
        self.links: dict[str, object] = {}
