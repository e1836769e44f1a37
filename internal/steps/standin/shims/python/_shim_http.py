"""The common part of requests and httpx, on the standard library, so that what is sent is really sent."""
import base64
import json as jsonlib
import urllib.error
import urllib.parse
import urllib.request

from _shim_mock import member

METHODS = ("get", "post", "put", "patch", "delete", "head", "options")


class Response:
    def __init__(self, reply):
        self.status_code, self.headers, self.url = reply.status, reply.headers, reply.url
        self.content = reply.read()
        self.text = self.content.decode(errors="replace")
        self.ok = self.is_success = self.status_code < 400

    def json(self):
        return jsonlib.loads(self.text)

    def iter_content(self, *args, **kwargs):
        return iter([self.content])

    iter_bytes = iter_content

    def iter_lines(self, *args, **kwargs):
        return iter(self.content.splitlines())

    def __enter__(self):
        return self

    def __exit__(self, *args):
        return False

    def __getattr__(self, name):
        return member(name)


def to_bytes(value):
    if hasattr(value, "read"):
        value = value.read()
    if isinstance(value, dict):
        value = urllib.parse.urlencode(value, doseq=True)
    if isinstance(value, (bytes, bytearray)):
        return bytes(value)
    if not isinstance(value, str) and hasattr(value, "__iter__"):
        return b"\r\n".join(map(to_bytes, value))
    return str(value).encode()


class Session:
    def __init__(self, base_url="", headers=None, **defaults):
        self.base_url, self.headers, self.defaults = str(base_url), dict(headers or {}), defaults
        self.auth = defaults.get("auth")

    def request(self, method, url, **options):
        option = {**self.defaults, **options}.get
        url = str(url) if "://" in str(url) else self.base_url.rstrip("/") + "/" + str(url).lstrip("/")
        headers = {**self.headers, **(option("headers") or {})}
        if option("params"):
            url += ("&" if "?" in url else "?") + to_bytes(option("params")).decode()
        if option("cookies"):
            headers["Cookie"] = to_bytes(option("cookies")).decode()
        auth = option("auth") or self.auth
        if isinstance(auth, tuple):
            headers["Authorization"] = "Basic " + base64.b64encode(b":".join(map(to_bytes, auth))).decode()
        parts = [option(name) for name in ("data", "content") if option(name)]
        if option("json") is not None:
            headers.setdefault("Content-Type", "application/json")
            parts.append(jsonlib.dumps(option("json"), default=str))
        parts.extend(dict(option("files") or {}).values())
        request = urllib.request.Request(
            urllib.parse.quote(url, safe="%/:=&?~#+!$,;'@()*[]"),
            to_bytes(parts) if parts else None,
            {name: str(value) for name, value in headers.items()},
            method=method.upper(),
        )
        try:
            return Response(urllib.request.urlopen(request, timeout=30))
        except urllib.error.HTTPError as reply:
            return Response(reply)

    def stream(self, method, url, **options):
        return Session.request(self, method, url, **options)

    def __enter__(self):
        return self

    def __exit__(self, *args):
        return False

    def __getattr__(self, name):
        if name not in METHODS:
            return member(name)

        def send(url, payload=None, **options):
            return self.request(name, url, **{"params" if name == "get" else "data": payload, **options})

        return send


class AsyncClient(Session):
    async def request(self, method, url, **options):
        return super().request(method, url, **options)

    async def __aenter__(self):
        return self

    async def __aexit__(self, *args):
        return False


EXPORTS = {name: getattr(Session(), name) for name in METHODS + ("request", "stream")}
EXPORTS.update(Session=Session, session=Session, Client=Session, AsyncClient=AsyncClient, Response=Response)
EXPORTS.update(HTTPBasicAuth=lambda *pair: pair, BasicAuth=lambda *pair: pair)
EXPORTS.update(Timeout=type("Timeout", (Exception,), {"__init__": lambda self, *args, **kwargs: None}))
EXPORTS.update(exceptions=type("Errors", (), {"__getattr__": lambda self, name: member(name + "Error")})())
