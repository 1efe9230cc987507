"""Open edX's side of LTI 1.3 on loopback, with only the pages and the roster added.

usage: lti_platform.py TOOL_URL, the address of /lti/COURSE. It prints its own address.

/frame?user=ID&role=ROLE launches the tool in a frame. Its `claims` is JSON that replaces claims of
the launch, and `forged` signs with another key. A POST to /members sets the roster.
"""

import html
import json
import sys
import types
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from django.conf import settings

SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
PAGE_SIZE = 5


def import_consumer():
    """The package's own __init__ needs the whole of Open edX."""
    settings.configure(
        PLATFORM_NAME="Test", OPENEDX_TELEMETRY=[], LTI_1P3_LAUNCH_DATA_CACHE_TIMEOUT=600
    )
    package = types.ModuleType("lti_consumer")
    package.__path__ = find_spec("lti_consumer").submodule_search_locations
    sys.modules["lti_consumer"] = package
    from lti_consumer import data, utils
    from lti_consumer.lti_1p3 import constants, consumer

    return consumer.LtiAdvantageConsumer, data.Lti1p3LaunchData, utils, constants


def new_key():
    return (
        rsa.generate_private_key(65537, 2048)
        .private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        .decode()
    )


Consumer, LaunchData, utils, constants = import_consumer()
TOOL = sys.argv[1]
KEY, OTHER_KEY = new_key(), new_key()
roster = {"members": []}


def consumer():
    launch = f"{TOOL}/launch"
    return Consumer(
        ISSUER,
        f"{TOOL}/login",
        launch,
        "client",
        "1",
        KEY,
        "key",
        [launch],
        tool_keyset_url=f"{TOOL}/keys",
    )


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        if hasattr(self, f"get_{url.path[1:]}"):
            getattr(self, f"get_{url.path[1:]}")(dict(parse_qsl(url.query)))
        else:
            self.send_error(404)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/members":
            roster.clear()
            roster.update(json.loads(body))
            self.reply("{}")
        else:
            self.reply(json.dumps(consumer().access_token(dict(parse_qsl(body)))))

    def get_frame(self, query):
        data = LaunchData(query["user"], query["role"], "config", "link", custom_parameters=query)
        address = html.escape(consumer().prepare_preflight_url(data))
        self.reply(f'<iframe width="1200" height="900" src="{address}"></iframe>', "text/html")

    def get_auth(self, query):
        data = utils.get_data_from_cache(query["lti_message_hint"])
        wishes = data.custom_parameters
        platform = consumer()
        platform.set_user_data(data.user_id, data.user_role, email_address=wishes.get("email"))
        platform.set_resource_link_claim(data.resource_link_id)
        platform.set_context_claim("7b", context_title="Year <b>7</b>")
        platform.enable_nrps(f"{ISSUER}/members")
        form = platform.generate_launch_request(query)
        if "claims" in wishes or "forged" in wishes:
            claims = jwt.decode(form["id_token"], options={"verify_signature": False})
            claims |= json.loads(wishes.get("claims", "{}"))
            claims = {name: value for name, value in claims.items() if value is not None}
            key, algorithm = {"key": (OTHER_KEY, "RS256"), "none": (None, "none")}.get(
                wishes.get("forged"), (KEY, "RS256")
            )
            form["id_token"] = jwt.encode(claims, key, algorithm, {"kid": "key"})
        fields = "".join(f'<input name="{name}" value="{value}">' for name, value in form.items())
        self.reply(
            f'<form method="post" action="{query["redirect_uri"]}">{fields}</form>'
            "<script>document.forms[0].submit()</script>",
            "text/html",
        )

    def get_keys(self, _):
        self.reply(json.dumps(consumer().get_public_keyset()))

    def get_members(self, query):
        assert consumer().check_token(
            self.headers["Authorization"].removeprefix("Bearer "), [SCOPE]
        )
        start = int(query.get("start", 0))
        members = [
            member | {"roles": constants.LTI_1P3_CONTEXT_ROLE_MAP[member["roles"]]}
            for member in roster["members"][start : start + PAGE_SIZE]
        ]
        following = f"{roster.get('host', ISSUER)}/members?start={start + PAGE_SIZE}"
        has_more = start + PAGE_SIZE < len(roster["members"])
        self.reply(json.dumps({"members": members}), link=has_more and f'<{following}>; rel="next"')

    def reply(self, text, kind="application/json", link=None):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        if link:
            self.send_header("Link", link)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
# To a browser, this name is another site than the tool's 127.0.0.1.
ISSUER = f"http://localhost:{server.server_port}"
print(ISSUER, flush=True)
server.serve_forever()
