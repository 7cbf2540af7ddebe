"""Stands in for maya.cmds: turns each call into MEL by Maya's rules, and has the stand-in host run it."""

import ast
import atexit
import json
import os
import subprocess

_host = subprocess.Popen(
    [os.environ["STAND_IN_HOST"], "--serve"],
    stdin=subprocess.PIPE,
    stdout=subprocess.PIPE,
    text=True,
)


@atexit.register
def _unload():
    _host.stdin.close()
    if _host.wait():
        os._exit(_host.returncode)


def _words(value):
    if isinstance(value, (list, tuple)):
        return " ".join(map(_words, value))
    return json.dumps(value, ensure_ascii=False)


def _flag(name, value):
    """A list repeats a flag, a tuple is one use with several values, and True is a flag with none."""
    if isinstance(value, list):
        return " ".join(_flag(name, item) for item in value)
    if isinstance(value, bool):
        return f"-{name}" if value else ""
    return f"-{name} {_words(value)}"


def __getattr__(command):
    def call(*objects, **flags):
        print(
            command,
            *(_flag(*flag) for flag in flags.items()),
            _words(objects),
            file=_host.stdin,
            flush=True,
        )
        succeeded, result = ast.literal_eval(_host.stdout.readline())
        if not succeeded:
            raise RuntimeError(result)
        return result

    if command.startswith("_"):
        raise AttributeError(command)
    return call
