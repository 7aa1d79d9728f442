"""Where a runner's results go: one JSON record a line, in a file of their own."""
import os
from json import dumps
from os import write
from os.path import basename, splitext

FOLDER = os.environ["SCHOOL_RESULTS"]
NAME_LIMIT = 1000
MESSAGE_LIMIT = 6000

records = os.open(os.path.join(FOLDER, "records"), os.O_WRONLY | os.O_APPEND | os.O_CREAT)
only = None
if "SCHOOL_NARROWED" in os.environ:
    with open(os.path.join(FOLDER, "only"), encoding="utf-8") as listed:
        only = set(listed.read().split("\n"))


def send(kind, message=None, **fields):
    if message and len(message) > MESSAGE_LIMIT:
        # Cut at a line's end, since half a credential could no longer be recognised and removed.
        message = message[-MESSAGE_LIMIT:].partition("\n")[2]
    if "path" in fields:
        fields["path"] = [name[:NAME_LIMIT] for name in fields["path"]]
    fields.update(type=kind, message=message)
    write(records, (dumps({key: value for key, value in fields.items() if value is not None}) + "\n").encode())


def wanted(file):
    return only is None or file is None or splitext(basename(file))[0] in only


def claim():
    """True for the outermost runner. One that a test starts is a fixture, and reports nothing."""
    os.environ.pop("SCHOOL_NARROWED", None)
    return os.environ.pop("SCHOOL_RESULTS", None) is not None
