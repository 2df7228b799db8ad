"""GitHub's REST API for repositories, with its archives on a second origin."""

import io
import re
import tarfile
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from tests.standins.http import Response, StandIn, as_json, redirect


@dataclass
class Repository:
    files: dict = field(default_factory=dict)
    """From a path to text, bytes, or a PurePosixPath for a symbolic link."""
    private: bool = False
    description: str = ""
    default_branch: str = "main"
    size: int = 10

    def archive(self):
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as tar:
            for path, content in self.files.items():
                info, data = tarfile.TarInfo(f"owner-repo-1a2b3c4/{path}"), b""
                if isinstance(content, PurePosixPath):
                    info.type, info.linkname = tarfile.SYMTYPE, str(content)
                else:
                    data = content.encode() if isinstance(content, str) else content
                info.size = len(data)
                tar.addfile(info, io.BytesIO(data))
        return packed.getvalue()


class _Downloads(StandIn):
    def __init__(self, repositories):
        super().__init__()
        self._repositories = repositories

    def answer(self, request):
        if request.headers["Authorization"]:
            return Response(400, "The token must not leave the API's origin.")
        return Response(200, self._repositories[request.path.strip("/")].archive())


class GitHub(StandIn):
    TOKEN = "stand-in-github-token"

    def __init__(self):
        super().__init__()
        self.repositories = {}
        self.downloads = _Downloads(self.repositories)
        self.environment = {"GITHUB_API_URL": self.url}

    def __enter__(self):
        self.downloads.__enter__()
        return super().__enter__()

    def __exit__(self, *exception):
        self.downloads.__exit__()
        super().__exit__()

    def add(self, name, files, **facts):
        self.repositories[name] = Repository(files, **facts)
        return self.repositories[name]

    def answer(self, request):
        credential = request.headers["Authorization"]
        if not request.headers["User-Agent"]:
            return as_json({"message": "A User-Agent header is required."}, 403)
        if credential not in (None, f"Bearer {self.TOKEN}"):
            return as_json({"message": "Bad credentials"}, 401)
        visible = [
            name for name, each in self.repositories.items() if credential or not each.private
        ]
        if request.path == "/search/repositories":
            return self._search(request.query.get("q", ""), visible)
        route = re.fullmatch(r"/repos/([^/]+/[^/]+)(/tarball(?:/(.+))?)?", request.path)
        if not route or route[1] not in visible:
            return as_json({"message": "Not Found"}, 404)
        if route[3] not in (None, self.repositories[route[1]].default_branch):
            return as_json({"message": "Not Found"}, 404)
        return (
            redirect(f"{self.downloads.url}/{route[1]}")
            if route[2]
            else as_json(self._facts(route[1]))
        )

    def _search(self, query, visible):
        """A repository is found when any word of the query is in its name or description."""
        if not query or len(re.sub(r"\w+:\S+", "", query)) > 256:
            return as_json({"message": "Validation Failed"}, 422)
        owners = re.findall(r"(?:user|org):(\S+)", query)
        words = set(re.findall(r"\w+", re.sub(r"\w+:\S+", "", query).lower()))
        items = [
            self._facts(name)
            for name in visible
            if (not owners or name.partition("/")[0] in owners)
            and words
            & set(re.findall(r"\w+", f"{name} {self.repositories[name].description}".lower()))
        ]
        return as_json({"total_count": len(items), "incomplete_results": False, "items": items})

    def _facts(self, name):
        repository = self.repositories[name]
        return {
            "full_name": name,
            "html_url": f"https://github.example/{name}",
            "private": repository.private,
            "visibility": "private" if repository.private else "public",
            "description": repository.description or None,
            "default_branch": repository.default_branch,
            "size": repository.size,
            "stargazers_count": 1,
            "archived": False,
        }
