"""The tests that `pytest --doryang` adds: comparability, the case tests, and one for each rule.

The gate runs once for all of them.
"""

import shutil
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import chdir
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import pytest
from filelock import FileLock

import doryang
from doryang.gate.records import CASES_GOT_WORSE, COMPARABILITY
from doryang.gate.views.ci import GateTest, gate_tests
from doryang.gate.views.decision import gate_view
from doryang.records.errors import DoryangError
from doryang.render.terminal import plain_text
from doryang.render.view import one_line


class Outcome(msgspec.Struct, frozen=True):
    tests: dict[str, GateTest]
    """Empty where the gate could not run."""
    view: str


class GatePlugin:
    """The outcome goes through a file, so that xdist's workers share one run of the gate."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._settings: Path | None = config.getoption("doryang_config")
        self._base: str | None = config.getoption("doryang_base")
        if hasattr(config, "workerinput"):
            folder = config.workerinput["doryang_folder"]
        else:
            folder = tempfile.mkdtemp(prefix="doryang-gate-")
            config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
        self._file = Path(folder, "outcome.json")

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["doryang_folder"] = str(self._file.parent)

    # First, so that -k and --deselect apply to these tests too.
    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> None:
        rules = Rules.from_parent(session, name="doryang", nodeid="doryang", gate=self)
        items.extend(session.genitems(rules))

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._file.exists():
            terminalreporter.section("Doryang")
            terminalreporter.write(self.outcome.view)

    @cached_property
    def names(self) -> list[str]:
        with chdir(self._config.invocation_params.dir):
            rules = doryang.gate_rules(config=self._settings, base=self._base)
        return list(dict.fromkeys([COMPARABILITY, CASES_GOT_WORSE, *(r.name for r in rules)]))

    @cached_property
    def outcome(self) -> Outcome:
        with FileLock(self._file.with_suffix(".lock")):
            if not self._file.exists():
                self._file.write_bytes(msgspec.json.encode(self._run()))
            return msgspec.json.decode(self._file.read_bytes(), type=Outcome)

    def test(self, name: str) -> GateTest:
        tests = self.outcome.tests
        if not tests:
            return GateTest(name, "undecided", details="The gate could not run: see Doryang below.")
        if tests.keys() != set(self.names):
            cause = "The gate's rules changed after pytest collected them. Run it again."
            return GateTest(name, "undecided", details=cause)
        return tests[name]

    def _run(self) -> Outcome:
        """An error is an outcome too. Otherwise each test would pay to run the gate again."""
        split = self._config.getoption("doryang_split")
        try:
            with chdir(self._config.invocation_params.dir):
                result = doryang.check_gate(
                    config=self._settings, split=split, base=self._base, progress=False
                )
                view = gate_view(result, doryang.load_run(result.run, config=self._settings))
                return Outcome({test.name: test for test in gate_tests(result)}, plain_text(view))
        except DoryangError as error:
            return Outcome({}, _inert(f"The gate could not run: {error}\n"))
        except Exception:
            return Outcome({}, _inert(traceback.format_exc()))


class Rules(pytest.Collector):
    def __init__(self, *, gate: GatePlugin, **node: Any) -> None:
        super().__init__(**node)
        self._gate = gate

    def collect(self) -> Iterator[pytest.Item]:
        try:
            names = self._gate.names
        except DoryangError as error:
            raise self.CollectError(_inert(str(error))) from None
        for name in names:
            yield RuleTest.from_parent(self, name=name, gate=self._gate)


class RuleTest(pytest.Item):
    """A breach is a failure. An undecided test fails in `setup`, which pytest shows as an error."""

    def __init__(self, *, gate: GatePlugin, **node: Any) -> None:
        super().__init__(**node)
        self._gate = gate

    def setup(self) -> None:
        test = self._gate.test(self.name)
        if test.verdict == "skipped":
            pytest.skip(_inert(test.message))
        if test.verdict == "undecided":
            pytest.fail(_inert(f"Undecided. {test.details}"), pytrace=False)

    def runtest(self) -> None:
        test = self._gate.test(self.name)
        if test.verdict != "pass":
            pytest.fail(_inert(test.details), pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, f"doryang: {self.name}"


def _inert(text: str) -> str:
    return "\n".join(map(one_line, text.split("\n")))
