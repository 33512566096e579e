"""How the time zones of pytz and dateutil cross. pandas 2 gives pytz's, and parsers dateutil's.

`values.py` calls this on both sides, and itself deals with the standard library's.
"""

from __future__ import annotations

import re
from importlib import import_module
from typing import Any

_NAME = re.compile(r"[\w+-]+(/[\w+-]+)*")  # dateutil would also take any path


def take_apart(zone: Any) -> tuple[Any, ...] | None:
    if not isinstance(zone, import_module("datetime").tzinfo):
        return None
    name = type(zone).__name__
    if type(zone).__module__.startswith("pytz"):
        if zone.zone is None:
            return "pytz offset", int(zone.utcoffset(None).total_seconds()) // 60
        # pytz has an object for each offset that a place has had.
        return "pytz", zone.zone, getattr(zone, "_dst", None), *_period_of(zone)
    if name in ("tzutc", "tzlocal"):
        return (name,)
    if name == "tzoffset":
        return name, zone.tzname(None), zone.utcoffset(None)
    if name == "tzfile":
        return name, zone._filename.rpartition("zoneinfo/")[2]
    return None


def put_together(layout: tuple[Any, ...]) -> Any:
    match layout:
        case ("pytz offset", int(minutes)):
            return import_module("pytz").FixedOffset(minutes)
        case ("pytz", str(name), summer_time, offset, abbreviation):
            zone = import_module("pytz").timezone(name)
            return getattr(zone, "_tzinfos", {}).get((offset, summer_time, abbreviation), zone)
        case ("tzutc" | "tzlocal" as name,):
            return getattr(import_module("dateutil.tz"), name)()
        case ("tzoffset", name, offset):
            return import_module("dateutil.tz").tzoffset(name, offset)
        case ("tzfile", str(name)) if _NAME.fullmatch(name):
            if zone := import_module("dateutil.tz").gettz(name):
                return zone
    raise ValueError("not a time zone")


def _period_of(zone: Any) -> tuple[Any, Any]:
    return zone._utcoffset, getattr(zone, "_tzname", None)
