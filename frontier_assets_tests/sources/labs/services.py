"""GitHub and the model hubs on loopback, with their paging and limits."""

import json
import time
from urllib.parse import urlencode

from frontier_assets.demo.server import Response

NOT_FOUND = Response('{"message": "Not Found"}', 404)


def linked_page(request, origin, rows, size, headers=None):
    number = int(request.query.get("page", 1))
    link = f'<{origin}{request.path}?{urlencode(request.query | {"page": number + 1})}>; rel="next"'
    more = {"Link": link} if len(rows) > number * size else {}
    return Response(json.dumps(rows[(number - 1) * size : number * size]), headers=more | (headers or {}))


class GitHub:
    def __init__(self, web):
        self.mirrors = {"https://api.github.com": web.origin}
        self.remaining, self.refused = 60, 0
        self.users, self.repositories, self.lists = set(), {}, {}
        web.routes["*"] = self.answer

    def push(self, name, when, **fields):
        new = {"id": len(self.repositories) + 1, "name": name.split("/")[1], "created_at": when.isoformat()}
        self.repositories.setdefault(name, new).update(pushed_at=when.isoformat(), **fields)

    def release(self, name, tag, when, /, **fields):
        releases = self.lists.setdefault(f"{name}/releases", [])
        number = sum(map(len, self.lists.values()))
        release = {"id": number, "tag_name": tag, "name": None, "body": None, "published_at": when.isoformat()}
        releases.insert(0, release | fields)

    def commit(self, name, path, message, when):
        commit = {"sha": message.encode().hex(), "commit": {"message": message, "committer": {"date": str(when)}}}
        self.lists.setdefault(f"{name}/commits{path}", []).insert(0, commit)
        self.push(name, when)

    def answer(self, request):
        self.remaining -= 1
        limit = {
            "X-RateLimit-Remaining": str(max(self.remaining, 0)),
            "X-RateLimit-Reset": str(int(time.time()) + 1800),
        }
        if self.remaining < 0:
            self.refused += 1
            return Response('{"message": "API rate limit exceeded"}', 403, limit)
        kind, owner, rest = request.path[1:].split("/", 2)
        if kind == "repos":
            if self.repositories[f"{owner}/{rest.split('/')[0]}"].get("size") == 0 and "commits" in rest:
                return Response('{"message": "Git Repository is empty."}', 409, limit)
            rows = self.lists.get(f"{owner}/{rest}{request.query.get('path', '')}", [])
        else:
            rows = [row for name, row in self.repositories.items() if name.startswith(f"{owner}/")]
            rows.sort(key=lambda row: row["pushed_at"], reverse=True)
            if not rows or (kind == "users") != (owner in self.users):
                return NOT_FOUND
        return linked_page(request, "https://api.github.com", rows, int(request.query["per_page"]), limit)


class Hubs:
    """The same models on Hugging Face and on ModelScope."""

    def __init__(self, web):
        self.mirrors = dict.fromkeys(("https://huggingface.co", "https://modelscope.cn"), web.origin)
        self.models, self.card_outage = {}, None
        web.routes |= {"/api/models": self.hugging_face, "/openapi/v1/models": self.model_scope, "*": self.card}

    def upload(self, name, when, card=None):
        history = self.models.setdefault(name, [])
        history.append((when.isoformat(), card or (history[-1][1] if history else None)))

    def _newest_first(self, org):
        models = [(name, history) for name, history in self.models.items() if name.startswith(f"{org}/")]
        return sorted(models, key=lambda model: model[1][-1][0], reverse=True)

    def hugging_face(self, request):
        rows = [
            {"id": name, "sha": f"r{len(history)}", "createdAt": history[0][0], "lastModified": history[-1][0]}
            for name, history in self._newest_first(request.query["author"])
        ]
        return linked_page(request, "https://huggingface.co", rows, 20)

    def model_scope(self, request):
        rows = [{"id": name, "last_modified": log[-1][0]} for name, log in self._newest_first(request.query["owner"])]
        size, number = int(request.query["page_size"]), int(request.query["page_number"])
        data = {"models": rows[(number - 1) * size : number * size], "total_count": len(rows)}
        return json.dumps({"success": True, "data": data})

    def card(self, request):
        org, name, _, *rest = request.path.removeprefix("/api/v1/models")[1:].split("/")
        history = self.models[f"{org}/{name}"]
        revision = int(rest[0][1:]) if rest and rest[0] != "main" else len(history)
        return self.card_outage or history[revision - 1][1] or NOT_FOUND
