"""Anthropic's Messages and Message Batches on loopback."""

import json

from frontier_assets.demo.server import Response

KEY = "sk-ant-stand-in-key"
TOKENS_A_CALL = 150
BATCHES = "/v1/messages/batches"


def as_json(body, status=200, **headers):
    return Response(json.dumps(body), status, {"Content-Type": "application/json", **headers})


def error(status, kind, message="Something is wrong", **headers):
    return as_json({"type": "error", "error": {"type": kind, "message": message}}, status, **headers)


OVERLOADED = error(529, "overloaded_error", "Overloaded", **{"Retry-After": "0"})


def message(answer, stop_reason="end_turn"):
    text = answer if isinstance(answer, str) else json.dumps(answer)
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "stand-in",
        "content": [{"type": "thinking", "thinking": "Hmm.", "signature": "x"}, {"type": "text", "text": text}],
        "stop_reason": stop_reason,
        "usage": {"input_tokens": TOKENS_A_CALL - 50, "output_tokens": 50},
    }


def material(params):
    return json.loads(params["messages"][0]["content"])


def faithful(asked):
    if "clause" in asked:
        return message({"english": f"English of {asked['clause']}"})
    return message({"title_en": f"English of {asked['title']}", "summary": "A summary.", "category": "rivals"})


class ModelService:
    """`answer` turns the material of a request into a message, or into a Response for a failure."""

    def __init__(self, server):
        self.server = server
        self.answer = faithful
        self.calls = []
        self.batches = {}  # id -> requests, oldest first
        self.results = {}  # id -> lines, once it has ended
        self.after_creating = None  # the reply to a creation that did take effect
        server.routes |= {"/v1/messages": self._message, BATCHES: self._batches}

    @property
    def asked(self):
        return list(map(material, self.calls))

    def add_batch(self, requests):
        name = f"msgbatch_{len(self.batches) + 1}"
        self.batches[name] = requests
        self.server.routes[f"{BATCHES}/{name}"] = lambda _: as_json(self._batch(name))
        self.server.routes[f"{BATCHES}/{name}/results"] = lambda _: "".join(self.results[name])
        return name

    def end_batches(self, result=lambda asked: None):
        """Results come in reverse order. `result` may give another for a request."""
        for name in self.batches.keys() - self.results.keys():
            self.results[name] = []
            for request in reversed(self.batches[name]):
                asked = material(request["params"])
                outcome = result(asked) or {"type": "succeeded", "message": self.answer(asked)}
                self.results[name].append(json.dumps({"custom_id": request["custom_id"], "result": outcome}) + "\n")

    def _message(self, request):
        if request.headers.get_all("Authorization") != [f"Bearer {KEY}"]:
            return error(401, "authentication_error", f"Bad key: {request.headers['Authorization']}")
        self.calls.append(params := json.loads(request.body))
        answer = self.answer(material(params))
        return answer if isinstance(answer, Response) else as_json(answer)

    def _batches(self, request):
        if request.method == "POST":
            name = self.add_batch(json.loads(request.body)["requests"])
            return self.after_creating or as_json(self._batch(name))
        newest = list(reversed(self.batches))[: int(request.query["limit"])]
        return as_json({"data": list(map(self._batch, newest)), "has_more": False, "first_id": None, "last_id": None})

    def _batch(self, name):
        ended = name in self.results
        counts = dict.fromkeys(("processing", "succeeded", "errored", "canceled", "expired"), 0)
        return {
            "id": name,
            "type": "message_batch",
            "processing_status": "ended" if ended else "in_progress",
            "request_counts": counts | {"succeeded" if ended else "processing": len(self.batches[name])},
            "results_url": f"{self.server.origin}{BATCHES}/{name}/results" if ended else None,
        }
