"""The site's key, its registration at the LMS, and calls to the LMS's services."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import requests
from jwcrypto.jwk import JWK
from pylti1p3.exception import LtiException, LtiServiceException
from pylti1p3.registration import Registration
from pylti1p3.service_connector import ServiceConnector
from pylti1p3.tool_config.dict import ToolConfDict

from grader.errors import InputError
from grader.files import write_atomically
from grader.gradebook.term.settings import LtiTable
from grader.intake.live.destination import Unreachable
from grader.record.site.folder import SiteFolder

TIMEOUT = 30  # seconds for one call
_MAKING_KEY = threading.Lock()


class TimedSession(requests.Session):
    """The library's calls have no time-out of their own."""

    def request(self, *arguments: Any, **options: Any) -> requests.Response:
        options["timeout"] = TIMEOUT
        return super().request(*arguments, **options)


class Connector(ServiceConnector):
    """Keeps its access tokens in memory only."""

    def __init__(self, lti: LtiTable, folder: SiteFolder) -> None:
        super().__init__(tool_config(lti, folder).find_registration(lti.issuer), TimedSession())
        self._tokens: dict[str, tuple[str, float]] = {}

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, ends = self._tokens.get(scope_key, ("", 0.0))
        return token if time.monotonic() < ends else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self._tokens[scope_key] = (access_token, time.monotonic() + float(expires_in) / 2)


def tool_config(lti: LtiTable, folder: SiteFolder) -> ToolConfDict:
    platform: Any = {
        "client_id": lti.client_id,
        "deployment_ids": [lti.deployment_id],
        "auth_login_url": lti.login_url,
        "auth_token_url": lti.token_url,
        "auth_audience": lti.audience,
        "key_set_url": lti.keys_url,
    }
    config = ToolConfDict({lti.issuer: platform})
    config.set_private_key(lti.issuer, _private_key(folder))
    config.set_public_key(lti.issuer, _public_key(folder))
    return config


def public_key_set(folder: SiteFolder) -> dict[str, object]:
    """An LMS asks for this while the site is being registered, before there is an [lti] table."""
    return {"keys": [Registration.get_jwk(_public_key(folder))]}


@contextmanager
def calling_the_lms() -> Iterator[None]:
    """Raises Unreachable for a failure that is worth another try, and InputError for a refusal."""
    try:
        yield
    except LtiServiceException as error:
        status = error.response.status_code
        if status >= 500 or status in (408, 429):
            raise Unreachable(f"The LMS answered with HTTP {status}.") from error
        raise InputError(
            f"The LMS refused with HTTP {status}. Check the [lti] table, and that the tool may "
            "read the roster and manage gradebook columns."
        ) from error
    except LtiException as error:
        raise InputError(f"The LMS does not allow this: {error}") from error
    except requests.RequestException as error:
        raise Unreachable(f"The LMS did not answer: {type(error).__name__}.") from error


def _private_key(folder: SiteFolder) -> str:
    with _MAKING_KEY:
        if not folder.lti_key.exists():
            key = JWK.generate(kty="RSA", size=2048)
            write_atomically(folder.lti_key, key.export_to_pem(private_key=True, password=None))
            folder.lti_key.chmod(0o600)
        return folder.lti_key.read_text()


def _public_key(folder: SiteFolder) -> str:
    return str(JWK.from_pem(_private_key(folder).encode()).export_to_pem().decode())
