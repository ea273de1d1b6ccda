"""Sends an application's questions and answers to `doryang serve`, without ever holding it up.

`client.py` queues and posts them. `encoding.py` turns the application's objects into JSON.
"""

from doryang.recorder.client import Recorder

__all__ = ["Recorder"]
