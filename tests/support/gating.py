"""Run the gate, and read its result."""

from support.commands import doryang_json


def gate(verdict, *arguments):
    result = doryang_json(
        "gate", *arguments, status={"pass": 0, "fail": 1, "undecided": 3}[verdict]
    )
    assert result["verdict"] == verdict
    return result


def messages(result):
    return " ".join(each["message"] for each in (*result["findings"], *result["notes"]))


def blamed(result):
    return {id for finding in result["findings"] for id in finding["cases"]}
