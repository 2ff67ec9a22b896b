"""JupyterHub on one machine, as deploy/hub starts it. Each learner's server runs under their own account."""

import os

from traitlets.config import get_config

c = get_config()

c.JupyterHub.bind_url = os.environ.get("HUB_URL") or "http://127.0.0.1:8000"
c.JupyterHub.authenticator_class = "pam"
c.Authenticator.allowed_groups = {"warpbook"}

c.JupyterHub.spawner_class = "localprocess"
c.Spawner.cmd = ["sh", "-c", 'warpbook lessons lessons; exec jupyterhub-singleuser "$@"', "sh"]
c.Spawner.default_url = "/lab/tree/lessons"
c.Spawner.http_timeout = 180  # a whole class logs in at once

# Any account on the machine could read a kernel's output from a TCP port. These sockets lie in the learner's home.
c.Spawner.args = ["--KernelManager.transport=ipc"]

c.Spawner.environment = {
    "WARPBOOK_CELL_SECONDS": "120",
    "WARPBOOK_DEVICE_MEMORY": "1G",
    "WARPBOOK_SIM_THREADS": "2",
    **{name: value for name, value in os.environ.items() if name.startswith(("WARPBOOK_", "CUDA_VISIBLE_DEVICES"))},
}
