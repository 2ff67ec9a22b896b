"""The front end's side of the widgets that a cell has shown."""

from typing import Any

from harness import TABLE_MIME, Kernel, Result

VIEW_MIME = "application/vnd.jupyter.widget-view+json"


class Panel:
    """Runs a cell of %%interact, and moves its controls."""

    def __init__(self, kernel: Kernel, cell: str):
        self.kernel = kernel
        self.shown = kernel.ok(cell)
        self.states = {opened["comm_id"]: opened["data"]["state"] for opened in self.shown.contents("comm_open")}
        (view,) = (bundle[VIEW_MIME] for bundle in self.shown.displays if VIEW_MIME in bundle)
        children = self.states[view["model_id"]]["children"]
        *controls, self.output_id = (child.removeprefix("IPY_MODEL_") for child in children)
        self.ids = {self.states[control]["description"]: control for control in controls}

    def state(self, name: str) -> dict[str, Any]:
        return self.states[self.ids[name]]

    def follow(self, result: Result) -> bool:
        """Takes the updates in a result. Returns whether the output was among them."""
        updates = [sent for sent in result.contents("comm_msg") if sent["comm_id"] in self.states]
        for update in updates:
            self.states[update["comm_id"]].update(update["data"]["state"])
        return any(update["comm_id"] == self.output_id for update in updates)

    def send(self, name: str, **state: object) -> Result:
        data = {"method": "update", "state": state, "buffer_paths": []}
        return self.kernel.send("comm_msg", comm_id=self.ids[name], data=data)

    def move(self, name: str, **state: object) -> bool:
        return self.follow(self.kernel.finish(self.send(name, **state)))

    @property
    def outputs(self) -> list[dict[str, Any]]:
        return self.states[self.output_id]["outputs"]

    @property
    def text(self) -> str:
        return "\n".join(
            output.get("text") or "\n".join(output.get("traceback", [])) or output["data"]["text/plain"]
            for output in self.outputs
        )

    def table(self, kind: str) -> dict[str, Any]:
        figures = (output.get("data", {}).get(TABLE_MIME, {}) for output in self.outputs)
        return next(table for table in figures if table.get("kind") == kind)
