"""The gate's decision as JUnit XML."""

import re
from collections import Counter
from xml.etree import ElementTree

from doryang.gate import wording as gate_wording
from doryang.gate.records import GateResult
from doryang.gate.views.tests import gate_tests
from doryang.render import wording

_ELEMENTS = {"fail": "failure", "undecided": "error", "skipped": "skipped"}
# XML 1.0 has no way to write these, not even escaped.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(result: GateResult) -> str:
    """A breached rule is a `failure`; one that could not be decided is an `error`."""
    tests = gate_tests(result)
    tally = Counter(test.verdict for test in tests)
    counts = {
        "tests": str(len(tests)),
        "failures": str(tally["fail"]),
        "errors": str(tally["undecided"]),
        "skipped": str(tally["skipped"]),
    }
    root = ElementTree.Element("testsuites", counts, name="doryang")
    suite = ElementTree.SubElement(root, "testsuite", counts, name="doryang gate")

    properties = ElementTree.SubElement(suite, "properties")
    facts = [("verdict", result.verdict), ("run", result.run), *gate_wording.provenance(result)]
    for name, value in facts:
        ElementTree.SubElement(properties, "property", name=name.lower(), value=value)

    for test in tests:
        case = ElementTree.SubElement(suite, "testcase", classname="doryang.gate", name=test.name)
        if test.verdict in _ELEMENTS:
            outcome = ElementTree.SubElement(case, _ELEMENTS[test.verdict], message=test.message)
            outcome.text = test.details
        elif test.details:
            ElementTree.SubElement(case, "system-out").text = test.details

    remarks = [
        *(f"On record: {wording.note(note)}" for note in result.accepted),
        *(f"Note: {wording.note(note)}" for note in result.notes),
    ]
    if remarks:
        ElementTree.SubElement(suite, "system-out").text = "\n".join(remarks)

    ElementTree.indent(root)
    body = _UNWRITABLE.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'
