"""Sends an application's questions and answers to `doryang serve`, without ever holding it up."""

from doryang.recorder.recording import Recorder

__all__ = ["Recorder"]
