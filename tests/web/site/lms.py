"""An LMS on loopback. Its launches, tokens and services are lti1p3platform's, which is not ours."""

import threading
from contextlib import contextmanager

from flask import Flask, jsonify, redirect, render_template_string, request
from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService, NamesRoleProvisioningService
from werkzeug.serving import make_server

ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
LEARNER, INSTRUCTOR = [f"{ROLE}#Learner"], [f"{ROLE}#Instructor"]
ASSISTANT = [*INSTRUCTOR, f"{ROLE}/Instructor#TeachingAssistant"]
FORM = """<form method="post" action="{{ launch_url }}">
<input type="hidden" name="id_token" value="{{ id_token }}">
<input type="hidden" name="state" value="{{ state }}"></form>
<script>document.forms[0].submit()</script>"""


class Incoming(Request):
    def build_metadata(self, _):
        return {
            "method": request.method,
            "form_data": request.form.to_dict(),
            "get_data": request.args.to_dict(),
            "headers": request.headers,
            "json": request.get_json(force=True, silent=True),
        }


class Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, course):
        self._lti_message_hint = course

    def get_redirect(self, url):
        return redirect(url)


class Launch(LTIAdvantageMessageLaunchAbstract):
    def prepare_launch(self, preflight):
        lms, id = self._platform_config, preflight["login_hint"]
        user = lms.users[id]
        self.set_user_data(id, user["roles"], user["name"], user["email"])
        self.set_resource_link_claim("link-1")
        self.set_launch_context_claim(preflight["lti_message_hint"])
        self.set_ags(f"{lms.url}/columns").set_nrps(f"{lms.url}/members")

    def render_launch_form(self, launch_data):
        return render_template_string(FORM, **launch_data)


class Gradebook(AssignmentsGradesService):
    find_lineitem = update_lineitem = delete_lineitem = None

    def find_lineitems(self, **_):
        return {"content": self.platform_config.columns, "has_next": False}

    def create_lineitem(self, column):
        lms = self.platform_config
        lms.columns.append({**column, "id": f"{lms.url}/columns/{len(lms.columns)}?type=1"})
        return lms.columns[-1]

    def update_score(self, column, score):
        self.platform_config.scores.append(score)
        return UpdateScoreStatus.SUCCESS

    def get_results(self, column, user_id=None, **_):
        latest = {}
        for score in self.platform_config.scores:
            result = {"resultScore": score["scoreGiven"], "resultMaximum": score["scoreMaximum"]}
            if user_id in (None, score["userId"]):
                latest[score["userId"]] = {"userId": score["userId"], **result}
        return {"content": list(latest.values()), "has_next": False}


class Members(NamesRoleProvisioningService):
    def get_member_data_page(self, **_):
        users = self.platform_config.users
        return {"content": [{"user_id": id, **users[id]} for id in users], "has_next": False}

    def get_context_by_id(self):
        return Context("course-1", "P1", "Programming 1")


class Lms(LTI1P3PlatformConfAbstract):
    def init_platform_config(self):
        self.users, self.columns, self.scores, self.url = {}, [], [], ""
        self._registration = Registration().set_client_id("tool-1").set_deployment_id("1")
        self.change_key()

    def get_registration_by_params(self):
        return self._registration

    def change_key(self, publish=True):
        key = JWK.generate(kty="RSA", size=2048)
        self._registration.set_platform_private_key(key.export_to_pem(True, None).decode())
        if publish:
            self._registration.set_platform_public_key(key.export_to_pem().decode())

    def add(self, id, name, email, roles):
        self.users[id] = {"name": name, "email": email, "roles": roles}

    def register(self, site_url):
        """Return the table for the term file."""
        self._registration.set_iss(self.url).set_launch_url(f"{site_url}/lti/launch")
        self._registration.set_oidc_login_url(f"{site_url}/lti/login")
        self._registration.set_tool_key_set_url(f"{site_url}/lti/keys")
        return (
            f'\n[lti]\nissuer = "{self.url}"\nclient_id = "tool-1"\ndeployment_id = "1"\n'
            f'login_url = "{self.url}/auth"\ntoken_url = "{self.url}/token"\n'
            f'keys_url = "{self.url}/keys"\ncourse = "course-1"\n'
        )

    def link(self, user, course="course-1"):
        return f"{self.url}/open/{course}/{user}"


def _answer(service, handler, **values):
    response = service.handle_resp(handler, **values)
    result = response.result
    is_page = isinstance(result, dict) and "content" in result
    return jsonify(result["content"] if is_page else result), response.code


def _app(lms):
    app = Flask(__name__)

    @app.get("/open/<course>/<user>")
    def open_tool(course, user):
        login = Login(Incoming(None), lms)
        login.set_lti_message_hint(course)
        return login.initiate_login(user)

    @app.get("/framed/<user>")
    def framed(user):
        return f'<iframe src="{lms.link(user)}" width="600" height="400"></iframe>'

    @app.get("/auth")
    def auth():
        return Launch(Incoming(None), lms).lti_launch()

    @app.get("/keys")
    def keys():
        return lms.get_jwks()

    @app.post("/token")
    def token():
        return lms.get_access_token(request.form.to_dict())

    @app.get("/members")
    def members():
        service = Members(Incoming(None), lms, f"{lms.url}/members")
        return _answer(service, service.handle_get_members)

    @app.route("/columns", methods=["GET", "POST"])
    @app.route("/columns/<column>/<what>", methods=["GET", "POST"])
    def columns(column=None, what=None):
        book = Gradebook(Incoming(None), lms, f"{lms.url}/columns", allow_creating_lineitems=True)
        if what:
            handlers = {"scores": book.handle_update_score, "results": book.handle_get_results}
            return _answer(book, handlers[what], line_item_id=column)
        handlers = {"GET": book.handle_get_lineitems, "POST": book.handle_create_lineitem}
        return _answer(book, handlers[request.method])

    return app


@contextmanager
def serving_in_a_thread(app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        yield server.port
    finally:
        server.shutdown()
        server.server_close()


@contextmanager
def running_lms():
    """It is called localhost, so that to a browser it is another site than 127.0.0.1."""
    lms = Lms()
    with serving_in_a_thread(_app(lms)) as port:
        lms.url = f"http://localhost:{port}"
        yield lms
