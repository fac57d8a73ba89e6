"""A relay in front of the libSQL server, which counts round trips and loses them on request."""

from collections import deque

import httpx

from frontier_assets.demo.server import Response


class Relay:
    """A step of `script` is None, a status, "drop before" or "drop after"."""

    def __init__(self, web, project):
        self.script = deque()
        self.trips = []
        self._target = project.environment["TURSO_DATABASE_URL"]
        project.environment["TURSO_DATABASE_URL"] = f"{web.origin}/relay"
        web.routes["/relay/v2/pipeline"] = self._pass_on

    def _pass_on(self, request):
        self.trips.append(request)
        step = self.script.popleft() if self.script else None
        if isinstance(step, int):
            return Response("Not now", step)
        if step == "drop before":
            raise ConnectionResetError
        answer = httpx.post(f"{self._target}/v2/pipeline", content=request.body, verify=False, timeout=60)
        if step == "drop after":
            raise ConnectionResetError
        return Response(answer.content, answer.status_code)
